#pragma once

#include "core/tile/ir/builder.h"

namespace tilescope::tile {

/// Computes a step of an FFT or a sort in the shape in which its inputs were taken apart. With a reshape to one
/// dimension and back around each step, a bitonic sort takes 2.5 times as long.
class StepInShape {
public:
  /// `split` stands for the last dimension.
  StepInShape(Builder& builder, Shape split) : builder_(builder), split_(std::move(split)) {}

  /// Whether elementwise ops lead to the value from a tile of that shape.
  bool reaches(ValueId value) { return recompute(value, 0).has_value(); }
  ValueId inShape(ValueId value, int depth = 0);

private:
  std::optional<ValueId> recompute(ValueId value, int depth);
  ValueId beforeReshapes(ValueId value) const;
  Shape shapeFor(ValueId value) const;

  Builder& builder_;
  Shape split_;
  std::map<ValueId, std::optional<ValueId>> done_;
};

} // namespace tilescope::tile
