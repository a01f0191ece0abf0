#pragma once

#include "core/simt/kernel.h"

#include <span>

namespace tilescope::analysis {

/// The bits that an arithmetic op gives for constant operands. Nothing where that is unspecified, or depends on the
/// maths library. `from` is the type of the first operand, and `to` the result's.
std::optional<uint64_t> evaluate(simt::Opcode code, ScalarType from, ScalarType to, std::span<const uint64_t> operands);

} // namespace tilescope::analysis
