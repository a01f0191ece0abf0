// A product of fragments is one `ct.mma`, with a batch for each warp of the tile.
#include "core/base/diagnostic.h"
#include "core/simt/fragments.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

/// What picks an element, when the lanes' values stand side by side.
enum Part { Warp, RowInBlock, RunInBlock, BlockColumn, BlockRow, InRun };
using Order = std::array<Part, 6>;
constexpr Order byLanes{Warp, RowInBlock, RunInBlock, BlockColumn, BlockRow, InRun};
constexpr Order byRows{Warp, BlockRow, RowInBlock, BlockColumn, RunInBlock, InRun};
constexpr Order byColumns{Warp, BlockColumn, RunInBlock, InRun, BlockRow, RowInBlock};

ValueId rearrange(Builder& builder, ValueId tile, const simt::Fragment& fragment, const Order& from, const Order& to,
                  const Shape& shape) {
  const std::array<int64_t, 6> extents{elementCount(shape) / fragment.rows / fragment.columns,
                                       8,
                                       4,
                                       fragment.columns / (4 * fragment.run),
                                       fragment.rows / 8,
                                       fragment.run};
  const auto partsOf = [&](const Order& order) {
    std::vector<Part> parts(order.begin(), order.end());
    std::erase_if(parts, [&](Part part) { return extents[part] == 1; });
    return parts;
  };
  const std::vector<Part> before = partsOf(from);
  const std::vector<Part> after = partsOf(to);
  if (before == after) return builder.reshape(tile, shape);
  Shape split;
  for (const Part part : before) split.push_back({extents[part]});
  Op permute{.code = Opcode::Permute, .operands = {builder.reshape(tile, split)}};
  Type permuted{builder.dtypeOf(tile), {}};
  for (const Part part : after) {
    permute.order.push_back(static_cast<int>(std::ranges::find(before, part) - before.begin()));
    permuted.shape.push_back({extents[part]});
  }
  return builder.reshape(builder.append(std::move(permute), std::move(permuted)), shape);
}

} // namespace

void Lowering::lowerWarpProduct(const simt::Op& op) {
  if (threads_.threadCount() % warpSize != 0)
    throw Refusal({"E102", userRange(op.origins),
                   "this matrix product needs whole warps, but the block has " +
                       std::to_string(threads_.threadCount()) + " threads",
                   "Launch a multiple of 32 threads, and name that shape with --block."});
  const ScalarType factor = kernel_.typeOf(op.operands[3]);
  const auto [a, b, c] = simt::productOf(op, factor, static_cast<int>(*facts_.constant(op.operands[1])));
  const uint64_t signs = *facts_.constant(op.operands[2]);
  const simt::AxisSet axes = tiledAxesOf(op.result());
  const Dim lanes{program_.lanes};
  const Dim warps{program_.lanes / warpSize};

  const auto matrixOf = [&](const simt::Fragment& fragment, DType dtype, const Order& order, const Shape& shape) {
    std::vector<ValueId> columns;
    for (const simt::ValueId value : fragment.values) columns.push_back(lanes_.spread(get(value), axes).id);
    if (const auto known = warpSums_.find(columns); &fragment == &c && known != warpSums_.end())
      if (builder_.typeOf(known->second).shape == shape) return known->second;
    for (ValueId& column : columns) column = builder_.reshape(builder_.convert(column, dtype), {lanes, {1}});
    return rearrange(builder_, builder_.join(std::move(columns)), fragment, byLanes, order, shape);
  };
  const auto factorOf = [&](const simt::Fragment& fragment, uint64_t sign, const Order& order, const Shape& shape) {
    const ValueId matrix = matrixOf(fragment, {factor, (signs & sign) != 0}, order, shape);
    return factor == ScalarType::F32 ? builder_.convert(matrix, {ScalarType::TF32}) : matrix;
  };
  const auto [rows, columns, depth] = std::tuple(Dim{c.rows}, Dim{c.columns}, Dim{a.columns});
  const Type type{{kernel_.typeOf(op.result())}, {warps, rows, columns}};
  const ValueId sum =
      builder_.append({.code = Opcode::Mma,
                       .operands = {builder_.suggestName(factorOf(a, 1, byRows, {warps, rows, depth}), "left"),
                                    builder_.suggestName(factorOf(b, 2, byColumns, {warps, depth, columns}), "right"),
                                    matrixOf(c, type.dtype, byRows, type.shape)}},
                      type);

  const ValueId byLane =
      builder_.suggestName(rearrange(builder_, sum, c, byRows, byLanes, {lanes, {std::ssize(op.results)}}), "fragment");
  std::vector<ValueId> parts;
  for (const simt::ValueId result : op.results) {
    const ValueId column = builder_.slice(byLane, 1, builder_.int32(std::ssize(parts)));
    parts.push_back(builder_.reshape(column, lanes_.shapeOf(axes)));
    set(result, {parts.back(), axes});
  }
  warpSums_[parts] = sum;
}

} // namespace tilescope::tile
