#pragma once

#include "core/base/control_views.h"
#include "core/tile/ir/program.h"

// Names for the operands that opcodes.def lists by position. Loops and branches have the views of control_views.h.

namespace tilescope::tile {

/// A `load` or a `store` of a whole tile.
class TileAccessView {
public:
  explicit TileAccessView(const Op& access) : op_(access) {}

  bool stores() const { return op_.code == Opcode::Store; }
  /// What is loaded or stored.
  ValueId tile() const { return stores() ? op_.operands.front() : op_.result(); }
  /// Which tile it is, along each dimension.
  std::span<const ValueId> indices() const {
    return std::span(op_.operands).first(op_.operands.size() - (op_.inWindow ? 1 : 0)).subspan(stores() ? 1 : 0);
  }
  std::optional<ValueId> window() const { return op_.inWindow ? std::optional(op_.operands.back()) : std::nullopt; }

private:
  const Op& op_;
};

/// A `window`.
class WindowView {
public:
  explicit WindowView(const Op& window) : op_(window) {}

  size_t rank() const { return op_.operands.size() / 2; }
  ValueId base() const { return op_.operands.front(); }
  std::span<const ValueId> extents() const { return std::span(op_.operands).subspan(1, rank()); }
  std::span<const ValueId> strides() const { return std::span(op_.operands).last(rank()); }

private:
  const Op& op_;
};

/// A gather, a scatter or an atomic.
class ElementAccessView {
public:
  explicit ElementAccessView(const Op& access) : op_(access) {}

  ValueId index() const { return op_.operands.front(); }
  size_t valueCount() const { return op_.code == Opcode::Gather ? 0 : op_.code == Opcode::AtomicCas ? 2 : 1; }
  /// What it writes or combines. A compare-and-swap has the expected value first.
  std::span<const ValueId> values() const { return std::span(op_.operands).subspan(1, valueCount()); }
  std::optional<ValueId> mask() const {
    const bool hasMask = !isAtomic(op_.code) && op_.operands.size() == valueCount() + 2;
    return hasMask ? std::optional(op_.operands.back()) : std::nullopt;
  }

private:
  const Op& op_;
};

/// Of an `extract`: which part it takes, along each dimension.
inline std::span<const ValueId> partIndices(const Op& extract) { return std::span(extract.operands).subspan(1); }

inline ValueId accumulatorOf(const Op& mma) { return mma.operands[2]; }

} // namespace tilescope::tile
