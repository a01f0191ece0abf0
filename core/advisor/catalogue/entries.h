#pragma once

#include "core/advisor/catalogue/catalogue.h"

namespace tilescope::advisor {

// An example is a file that raises its code under `analyze`, or a command, which starts with "tilescope". The tests
// run each file and its mended form.

/// Reading, patterns and conversion: the codes from 100, 200 and 500.
std::span<const CodeEntry> compilerEntries();
/// Races, barriers and dependences: from 300.
std::span<const CodeEntry> faultEntries();
/// From 400 and 600.
std::span<const CodeEntry> speedEntries();

} // namespace tilescope::advisor
