#pragma once

#include "core/simt/kernel.h"

#include <span>

// Views give names to the operands that opcodes.def lists by position. A view of a mutable op can change them.

namespace tilescope::simt {

/// A `for` or a `loop`. The lists have one entry for each value that the loop carries.
template <class SomeOp>
class LoopView {
public:
  explicit LoopView(SomeOp& loop) : op_(loop) {}

  SomeOp& op() const { return op_; }
  auto& body() const { return op_.regions.front(); }
  bool isCounted() const { return op_.code == Opcode::For; }

  // Of a `for` only.
  auto& start() const { return op_.operands[0]; }
  auto& end() const { return op_.operands[1]; }
  auto& step() const { return op_.operands[2]; }
  auto bounds() const { return std::span(op_.operands).first(3); }
  auto& counter() const { return body().arguments[0]; }

  /// Of a `loop` only: it goes on while this holds.
  auto& condition() const { return exitOf(op_).operands[0]; }

  auto initial() const { return std::span(op_.operands).subspan(isCounted() ? 3 : 0); }
  /// As the body sees them.
  auto carried() const { return std::span(body().arguments).subspan(isCounted() ? 1 : 0); }
  auto next() const { return std::span(body().ops.back().operands); }
  /// What becomes the results.
  auto leaving() const { return isCounted() ? carried() : std::span(exitOf(op_).operands).subspan(1); }

private:
  SomeOp& op_;
};

/// An `if`.
template <class SomeOp>
class BranchView {
public:
  explicit BranchView(SomeOp& branch) : op_(branch) {}

  auto& condition() const { return op_.operands[0]; }
  auto& arm(bool taken) const { return op_.regions[taken ? 0 : 1]; }
  auto yielded(bool taken) const { return std::span(arm(taken).ops.back().operands); }

private:
  SomeOp& op_;
};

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

/// What a store or an atomic takes after its index and its predicate.
template <class SomeOp>
auto writtenValues(SomeOp& access) {
  return std::span(access.operands).subspan(2);
}

} // namespace tilescope::simt
