#pragma once

#include "core/base/accuracy.h"
#include "core/simt/kernel.h"

namespace tilescope::simt {

/// Whether CUDA has a fast approximation of the op on fp32.
bool hasApproximation(Opcode code);

/// Lowers the op's accuracy, if it has an approximation and computes in fp32.
void approximate(const Body& body, Op& op, Accuracy accuracy);

/// The accuracy that is good enough for every op of the body with this opcode.
Accuracy strictestAccuracy(const Body& body, Opcode code);

} // namespace tilescope::simt
