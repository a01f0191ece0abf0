#pragma once

#include <string>

namespace tilescope::frontend {

/// The precompiled prelude: from the cache file beside this program, or compiled afresh if that is missing or was
/// made from another prelude or Clang.
std::string loadPrecompiledPrelude();

/// Writes the cache file. The build does this; a missing one only costs time.
void writePreludeCache();

} // namespace tilescope::frontend
