#pragma once

#include "core/emit/emitter.h"
#include "core/emit/launch_parameters.h"

namespace tilescope::emit {

/// The statement that lets `torch.compile` trace the launcher. Nothing where an operator's schema could not tell what
/// it takes and writes: structs, tables of pointers, and variables of the source file.
std::optional<std::string> compilableStatement(const std::string& launcher,
                                               const std::vector<const KernelToEmit*>& kernels,
                                               const ParameterNames& names);

/// The names of the parameters, members and symbols that a kernel may write through.
std::set<std::string> parametersWrittenBy(const tile::Program& first);

} // namespace tilescope::emit
