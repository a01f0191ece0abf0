#pragma once

#include "core/emit/emitter.h"
#include "core/emit/lines.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// A program, its split form if it has one, and then each of its fallbacks.
std::vector<const tile::Program*> tileKernelsOf(const tile::Program& first);
/// What those are called in Python.
using TileKernelNames = std::vector<std::string>;

/// The `launch_` function of a kernel. `tileKernels` are the Python names of its programs, and the first is its own.
/// `writtenVariables` are the symbols that any kernel of the module writes.
Lines printLauncher(const KernelToEmit& kernel, const std::vector<TileKernelNames>& tileKernels,
                    const std::set<std::string>& writtenVariables);

/// Reserves the names that every launcher binds or uses.
void reserveLauncherNames(Names& names);

/// "saxpy", or "matmul<16, float>".
std::string sourceSpelling(const KernelToEmit& kernel);

} // namespace tilescope::emit
