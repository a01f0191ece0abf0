#pragma once

#include "core/sim/tile/tile_launcher.h"
#include "core/sim/tile/tile_values.h"

#include <array>

namespace tilescope::sim::tiles {

std::string withLineOf(const tile::Op& op, std::string_view what);
/// Throws TileFailure.
[[noreturn]] void undefined(const tile::Op& op, std::string_view what);

/// The values of a running program, and the ops that only compute. Memory and control flow are left to a subclass.
class Evaluator {
protected:
  /// Both must outlive it.
  Evaluator(const tile::Program& program, const BoundLaunch& launch);

  /// Runs a pure op in a block of the grid.
  void compute(const tile::Op& op, const Dim3& block);
  /// One for each element that a pure op computes or rearranges.
  int64_t stepsOf(const tile::Op& op) const;
  /// For each element of a loaded or stored tile, its offset in the array, or -1 if it is padding.
  std::vector<int64_t> tileOffsets(const tile::Op& op) const;
  /// An operand's elements, broadcast to the shape of `like`. They last until the next op.
  const uint64_t* spread(const tile::Op& op, size_t at, tile::ValueId like);
  std::string elementName(const tile::Op& op, int64_t offset) const;

  const tile::Shape& shapeOf(tile::ValueId value) const { return body_.typeOf(value).shape; }
  size_t sizeOf(tile::ValueId value) const { return tile::elementCount(shapeOf(value)) * width_; }
  int64_t integer(tile::ValueId value) const { return signExtend(body_.typeOf(value).dtype.scalar, values_[value][0]); }

  const tile::Body& body_;
  std::vector<Elements> values_;

private:
  /// Where the elements of an array or a window lie.
  struct Layout {
    int64_t base = 0;
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;
  };

  /// For one call of a function, whose scalars then stand for `width` elements each.
  Evaluator(const Evaluator& caller, const tile::Function& function, size_t width);

  TypedElements typed(tile::ValueId value) const { return {values_[value], body_.typeOf(value)}; }
  void computeElementwise(const tile::Op& op, const Dim3& block, Elements& out);
  void call(const tile::Op& op, Elements& out);
  void rearrange(const tile::Op& op, Elements& out);
  Layout layoutOf(const tile::Op& op) const;

  const tile::Program& program_;
  const BoundLaunch& launch_;
  size_t width_ = 1;
  std::array<Elements, 3> buffers_;
};

} // namespace tilescope::sim::tiles
