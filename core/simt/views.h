#pragma once

#include "core/simt/kernel.h"

#include "core/base/control_views.h"
#include <span>

// Views give names to the operands that opcodes.def lists by position. A view of a mutable op can change them.

namespace tilescope::simt {

using tilescope::BranchView;
using tilescope::LoopView;

/// One of the four shuffles.
template <class SomeOp>
class ShuffleView {
public:
  explicit ShuffleView(SomeOp& shuffle) : op_(shuffle) {}

  auto& mask() const { return op_.operands[0]; }
  auto& value() const { return op_.operands[1]; }
  /// A lane, a distance or the bits to flip, by the opcode.
  auto& source() const { return op_.operands[2]; }
  auto& width() const { return op_.operands[3]; }

private:
  SomeOp& op_;
};

/// A `warp_mma`. See fragments.h for how its elements make matrices.
class WarpMmaView {
public:
  explicit WarpMmaView(const Op& mma) : op_(mma) {}

  ValueId mask() const { return op_.operands[0]; }
  ValueId rows() const { return op_.operands[1]; }
  ValueId signs() const { return op_.operands[2]; }
  /// A lane's elements of both factors, and then of the accumulator.
  std::span<const ValueId> elements() const { return std::span(op_.operands).subspan(3); }

private:
  const Op& op_;
};

/// What a store or an atomic takes after its index and its predicate.
template <class SomeOp>
auto writtenValues(SomeOp& access) {
  return std::span(access.operands).subspan(2);
}

} // namespace tilescope::simt
