#pragma once

#include "core/base/block_freedom.h"
#include "core/emit/launch_values.h"

namespace tilescope::emit {

/// "(256, 1, 1)"
std::string blockText(const Dim3& block);

/// Raises ValueError unless the launcher's `block` is one that the program for the first of `blocks` can stand for.
/// It has already dealt with the others.
void printBlockTest(const std::vector<Dim3>& blocks, const BlockFreedom& freedom, Lines& lines);

/// Sets `grid` to the one that has the launch's threads in blocks of the converted shape. `parameters` are the Python
/// names, and hold converted values.
void printRegrouping(const Dim3& block, const BlockFreedom& freedom, const std::vector<std::string>& parameters,
                     Names names, Lines& lines);

/// Whether `printRegrouping` reads that parameter.
bool regroupingNeeds(const BlockFreedom& freedom, int parameter);

} // namespace tilescope::emit
