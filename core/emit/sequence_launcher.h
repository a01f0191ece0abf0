#pragma once

#include "core/emit/launch_parameters.h"
#include "core/emit/launcher.h"

namespace tilescope::emit {

/// The part of a launcher, for one block shape, that calls the launchers of a program's phases in turn.
void printSequence(const tile::Program& program, const TileKernels& phaseKernels, const ParameterNames& parameters,
                   Names names, const std::set<std::string>& writtenVariables, Lines& lines, int depth);

} // namespace tilescope::emit
