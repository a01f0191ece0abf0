#include "core/tile/lower/warp_mma.h"

#include "core/analysis/thread_values.h"
#include "core/base/diagnostic.h"
#include "core/simt/fragments.h"
#include "core/simt/views.h"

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

void lowerWarpMma(Context& context, const simt::Op& op) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  const int threads = analysis::ThreadValues(source.kernel, source.facts).threadCount();
  const simt::WarpMmaView mma(op);
  if (threads % warpSize != 0)
    throw Refusal({"E102", userRange(op.origins),
                   "this MMA needs whole warps, but the block has " + std::to_string(threads) + " threads",
                   "Launch a multiple of 32 threads, and give that block shape with --block."});
  const ScalarType factor = source.kernel.typeOf(mma.elements().front());
  const auto [a, b, c] = simt::productOf(op, factor, static_cast<int>(*source.facts.constant(mma.rows())));
  const uint64_t signs = *source.facts.constant(mma.signs());
  const simt::AxisSet axes = source.tiledAxesOf(op.result());
  const Dim lanes{context.program.lanes};
  const Dim warps{context.program.lanes / warpSize};

  const auto matrixOf = [&](const simt::Fragment& fragment, DType dtype, const Order& order, const Shape& shape) {
    std::vector<ValueId> columns;
    for (const simt::ValueId value : fragment.values)
      columns.push_back(context.lanes.spread(context.values.get(value), axes).id);
    if (const auto known = context.warpAccumulators.find(columns);
        &fragment == &c && known != context.warpAccumulators.end())
      if (builder.typeOf(known->second).shape == shape) return known->second;
    for (ValueId& column : columns) column = builder.reshape(builder.convert(column, dtype), {lanes, {1}});
    return rearrange(builder, builder.join(std::move(columns)), fragment, byLanes, order, shape);
  };
  const auto factorOf = [&](const simt::Fragment& fragment, uint64_t sign, const Order& order, const Shape& shape) {
    const ValueId matrix = matrixOf(fragment, {factor, (signs & sign) != 0}, order, shape);
    return factor == ScalarType::F32 ? builder.convert(matrix, {ScalarType::TF32}) : matrix;
  };
  const auto [rows, columns, depth] = std::tuple(Dim{c.rows}, Dim{c.columns}, Dim{a.columns});
  const Type type{{source.kernel.typeOf(op.result())}, {warps, rows, columns}};
  const ValueId sum =
      builder.append({.code = Opcode::Mma,
                      .operands = {builder.suggestName(factorOf(a, 1, byRows, {warps, rows, depth}), "left"),
                                   builder.suggestName(factorOf(b, 2, byColumns, {warps, depth, columns}), "right"),
                                   matrixOf(c, type.dtype, byRows, type.shape)}},
                     type);

  const ValueId byLane =
      builder.suggestName(rearrange(builder, sum, c, byRows, byLanes, {lanes, {std::ssize(op.results)}}), "fragment");
  std::vector<ValueId> parts;
  for (const simt::ValueId result : op.results) {
    const ValueId column = builder.slice(byLane, 1, builder.int32(std::ssize(parts)));
    parts.push_back(builder.reshape(column, context.lanes.shapeOf(axes)));
    context.values.set(result, {parts.back(), axes});
  }
  context.warpAccumulators[parts] = sum;
}

} // namespace tilescope::tile
