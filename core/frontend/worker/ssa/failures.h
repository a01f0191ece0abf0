#pragma once

#include "core/simt/kernel.h"

namespace tilescope::frontend {

/// A trap for a place that the source must not reach. It lasts only until `dropUnreachableMarks`.
simt::Op unreachableMark(std::string text);
void dropUnreachableMarks(simt::Kernel& kernel);

/// The trap that every thread reaches, or that stands before each of the kernel's stores to global memory; or null.
const simt::Op* certainFailure(const simt::Kernel& kernel);

} // namespace tilescope::frontend
