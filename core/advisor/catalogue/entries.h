#pragma once

#include "core/advisor/catalogue/catalogue.h"

namespace tilescope::advisor {

// An example is either a file that raises its code under `analyze`, or a command that starts with "tilescope". The
// tests run each file and its fixed form. These are the codes for parsing, patterns and conversion: 1xx, 2xx and 5xx.
std::span<const CodeEntry> compilerEntries();
/// Races, barriers and dependences: from 300.
std::span<const CodeEntry> faultEntries();
/// From 400 and 600.
std::span<const CodeEntry> speedEntries();

} // namespace tilescope::advisor
