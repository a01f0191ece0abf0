#pragma once

#include "core/base/platform.h"

#include <string>

namespace tilescope::frontend {

/// The precompiled prelude: from the cache file beside this program, or compiled afresh if that is missing or was
/// made from another prelude or Clang.
std::string loadPrecompiledPrelude(Platform platform);

/// Writes each platform's cache file. The build does this; a missing one only costs time.
void writePreludeCaches();

} // namespace tilescope::frontend
