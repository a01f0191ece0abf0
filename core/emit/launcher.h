#pragma once

#include "core/emit/emitter.h"
#include "core/emit/launch_parameters.h"
#include "core/emit/lines.h"

#include <map>

namespace tilescope::emit {

/// How a launcher refers to a program.
struct TileKernel {
  std::string name;
  /// If instantiations share it: what to pass for each parameter, or an empty text for the program's next argument.
  std::vector<std::string> passed;
  bool lacksHints = false; ///< The launcher must give it the program's.
};

/// For a sequence it also has the name that each phase is launched by.
using TileKernels = std::map<const tile::Program*, TileKernel>;

/// The names that are taken where a launcher's body starts.
struct LauncherScope {
  LauncherScope(const KernelToEmit& kernel, const TileKernels& tileKernels);

  Names names;
  ParameterNames parameters;
};

/// The `def` of `launch_NAME`, and its docstring. `keywords` are further parameters, which default to None.
Lines printLauncherHeading(const KernelToEmit& kernel, const std::string& name, const LauncherScope& scope,
                           const std::vector<std::string>& keywords = {});
/// `writtenVariables` are the symbols that any kernel of the module writes.
Lines printLauncherBody(const KernelToEmit& kernel, const TileKernels& tileKernels, const LauncherScope& scope,
                        const std::set<std::string>& writtenVariables);

/// Whether its launcher may compile other versions of the program's kernel, and so needs its function.
bool isRecompiled(const tile::Program& program);

/// Reserves the names that every launcher binds or uses.
void reserveLauncherNames(Names& names);

/// "saxpy", or "matmul<16, float>".
std::string sourceSpelling(const KernelToEmit& kernel);

} // namespace tilescope::emit
