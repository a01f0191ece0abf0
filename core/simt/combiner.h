#pragma once

#include "core/base/scalar_type.h"
#include "core/simt/opcode.h"

namespace tilescope::simt {

// Reductions, scans and atomics name their combiner by the binary opcode that computes it.

/// Whether the opcode is associative and commutative, for floats up to rounding.
bool isCombiner(Opcode code);
/// The bits of the value that the combiner leaves its other operand unchanged with. For fmin and fmax, which ignore
/// NaN, that is NaN: an infinity would replace it.
uint64_t identityOf(Opcode combiner, ScalarType type);

} // namespace tilescope::simt
