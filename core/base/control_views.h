#pragma once

#include <algorithm>
#include <span>

// Both IRs lay out their loops and branches alike. A view gives names to the operands that the opcode tables list by
// position, and a view of a mutable op can change them.

namespace tilescope {

/// A counted loop or a while loop. The lists have one entry for each value that the loop carries.
template <class SomeOp>
class LoopView {
  using Code = decltype(SomeOp::code);

public:
  explicit LoopView(SomeOp& loop) : op_(loop) {}

  SomeOp& op() const { return op_; }
  auto& body() const { return op_.regions.front(); }
  bool isCounted() const { return op_.code == Code::For; }

  // Of a counted loop only.
  auto& start() const { return op_.operands[0]; }
  auto& end() const { return op_.operands[1]; }
  auto& step() const { return op_.operands[2]; }
  auto& counter() const { return body().arguments[0]; }
  /// The start, the end and the step. A while loop has none.
  auto bounds() const { return std::span(op_.operands).first(isCounted() ? 3 : 0); }

  // Of a while loop only.
  SomeOp& exit() const { return *std::ranges::find(body().ops, Code::ExitUnless, &SomeOp::code); }
  /// The loop goes on while this holds.
  auto& condition() const { return exit().operands[0]; }
  auto beforeExit() const { return std::span(body().ops).first(&exit() - body().ops.data()); }
  auto afterExit() const { return std::span(body().ops).subspan(beforeExit().size() + 1); }

  auto initial() const { return std::span(op_.operands).subspan(bounds().size()); }
  /// As the body sees them.
  auto carried() const { return std::span(body().arguments).subspan(isCounted() ? 1 : 0); }
  auto next() const { return std::span(body().ops.back().operands); }
  /// What becomes the results.
  auto leaving() const { return isCounted() ? carried() : std::span(exit().operands).subspan(1); }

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

} // namespace tilescope
