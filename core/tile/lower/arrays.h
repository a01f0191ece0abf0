#pragma once

#include "core/tile/lower/affine_access.h"
#include "core/tile/lower/arguments.h"

namespace tilescope::tile {

/// The part of a scratch array that belongs to one tile block.
struct ScratchSlice {
  int array;
  ValueId start;
};

/// The array arguments that stand for each buffer: views, a flat array, or scratch memory.
class Arrays {
public:
  Arrays(const Source& source, Program& program, Builder& builder, Arguments& arguments);

  /// Makes scratch arrays for shared memory, for local arrays, and for the exchanges that need one.
  void allocateScratch();
  bool hasScratch() const { return !scratch_.empty() || !exchangeScratch_.empty(); }
  /// Null for a buffer that a parameter stands behind.
  const ScratchSlice* scratchOf(int buffer) const;
  const ScratchSlice& exchangeScratch(ScalarType type) const { return exchangeScratch_.at(type); }

  // An access has a view, or may use a window, or neither.
  const LaunchView* viewOf(const simt::Op& access) const;
  const WindowAccess* windowOf(const simt::Op& access) const;

  // These give the argument's index.
  /// The buffer as a flat array, or its scratch.
  int arrayOf(int buffer);
  int arrayOfView(const simt::Op& access);

  /// What the launcher must test for the views to be right.
  std::vector<LaunchCondition> viewConditions() const;
  /// The extent of an axis as `x.shape[d]`, which saves an argument, if some view has it.
  std::optional<ValueId> extentFromView(int axis);

private:
  ScratchSlice addScratch(const std::string& name, DType dtype, const LaunchExpr& count);
  /// Its shape is then in int64. A view with one dimension is never that long.
  bool hasWideView(const simt::Op& access) const;

  const Source& source_;
  Program& program_;
  Builder& builder_;
  Arguments& arguments_;
  AffineAccesses affine_;
  std::vector<const simt::Op*> viewed_; ///< The accesses that have views, by buffer and then in program order.
  std::map<int, ScratchSlice> scratch_;
  std::map<ScalarType, ScratchSlice> exchangeScratch_;
};

} // namespace tilescope::tile
