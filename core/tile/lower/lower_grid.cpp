#include "core/tile/ir/helpers.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>

// Which tile of each axis a tile block takes.

namespace tilescope::tile {
namespace {

constexpr int64_t rowsOfABand = 8;

LaunchExpr gridDimension(int dimension) { return LaunchExpr::leaf(LaunchExpr::Kind::Grid, dimension); }

std::string gridName(int dimension) { return std::string("grid_") + "xyz"[dimension]; }

/// At most how many points an axis has for each block that CUDA allows along y or z.
std::optional<int64_t> pointsForEachBlock(const LaunchExpr& extent) {
  using Kind = LaunchExpr::Kind;
  if (extent.kind == Kind::Grid && extent.value > 0) return 1;
  if (extent.isConstant()) return extent.value / maxTileGrid[1] + 1;
  if (extent.kind != Kind::Min && extent.kind != Kind::Multiply) return std::nullopt;
  const auto left = pointsForEachBlock(extent.operands[0]), right = pointsForEachBlock(extent.operands[1]);
  if (extent.kind == Kind::Min) return left && right ? std::min(left, right) : left ? left : right;
  return left && extent.operands[1].isConstant() ? std::optional(*left * extent.operands[1].value) : std::nullopt;
}

/// Blocks go down each column of a band of rows before they go on to the next.
ValueId positionInBands(Builder& builder, ValueId block, ValueId rows, ValueId columns, bool isRow) {
  const auto apply = [&](Opcode code, ValueId a, ValueId b, const std::string& name = {}) {
    return builder.suggestName(builder.apply(code, {a, b}), name);
  };
  const ValueId height = builder.int32(rowsOfABand);
  const ValueId band = apply(Opcode::Mul, columns, height, "band");
  const ValueId top = apply(Opcode::Mul, apply(Opcode::FloorDiv, block, band), height, "top");
  const ValueId held = apply(Opcode::Min, apply(Opcode::Sub, rows, top), height, "height");
  const ValueId within = apply(Opcode::Mod, block, band);
  return isRow ? apply(Opcode::Add, top, apply(Opcode::Mod, within, held)) : apply(Opcode::FloorDiv, within, held);
}

} // namespace

ValueId Lowering::gridSize(int dimension) {
  if (std::ssize(program_.grid) > dimension && program_.grid[dimension] == gridDimension(dimension))
    return builder_.append({.code = Opcode::NumBlocks, .axis = dimension}, {int32Type, {}});
  return arguments_.size(gridDimension(dimension), gridName(dimension));
}

LaunchExpr Lowering::countTiles(const Placement& placement, bool isAlone) const {
  const LaunchExpr count = LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, kernel_.axes[placement.axis].extent,
                                              tileExtent(kernel_, schedule_, placement));
  // Two counts below zero must not multiply to one above.
  return isAlone || count.isPositive() ? count
                                       : LaunchExpr::binary(LaunchExpr::Kind::Max, count, LaunchExpr::constant(0));
}

ValueId Lowering::tileCount(const Placement& placement) {
  return arguments_.size(countTiles(placement, false), "tiles_" + kernel_.axes[placement.axis].name);
}

void Lowering::placeInBands(const Placement& rows, const Placement& columns, ValueId block) {
  const std::vector<ValueId> operands{block, tileCount(rows), tileCount(columns)};
  for (const bool isRow : {true, false}) {
    const ValueId position = callHelper(
        program_, builder_, isRow ? "grouped_row" : "grouped_column", operands, {"block", "rows", "columns"},
        [&](Builder& builder, const auto& in) { return positionInBands(builder, in[0], in[1], in[2], isRow); });
    placeAxis(isRow ? rows : columns, builder_.suggestName(position, isRow ? "tile_m" : "tile_n"));
  }
}

/// Axes that share a dimension of the grid count as the digits of a number, the tiled ones lowest.
void Lowering::placeOnDimension(int dimension, std::vector<const Placement*> sharing, ValueId block) {
  const bool inBands = schedule_.groupsBlocks && dimension == 0;
  std::ranges::sort(sharing, {}, [&](const Placement* one) {
    return std::tuple(one->tile == 0, kernel_.axes[one->axis].dimension, one->axis);
  });
  for (size_t next = 0; next < sharing.size();) {
    const size_t taken = inBands && next == 0 ? 2 : 1;
    ValueId position = block;
    if (next + taken < sharing.size()) {
      ValueId size = tileCount(*sharing[next]);
      if (taken == 2) size = builder_.apply(Opcode::Mul, {size, tileCount(*sharing[1])});
      position = builder_.apply(Opcode::Mod, {block, size});
      block = builder_.apply(Opcode::FloorDiv, {block, size});
    }
    if (taken == 2)
      placeInBands(lanes_.placementOf(schedule_.productSides->first),
                   lanes_.placementOf(schedule_.productSides->second), position);
    else
      placeAxis(*sharing[next], sharing.size() == 1
                                    ? position
                                    : builder_.suggestName(position, (sharing[next]->tile > 0 ? "tile_" : "") +
                                                                         kernel_.axes[sharing[next]->axis].name));
    next += taken;
  }
}

void Lowering::lowerOnGrid() {
  // Tiles that are shorter than the source's blocks may be too many for y or z. That dimension then goes to x, with
  // those below it, so that the blocks keep their order.
  int lastOnX = 0;
  for (const Placement& placement : schedule_.placements)
    if (const simt::Axis& axis = kernel_.axes[placement.axis];
        placement.rest == Placement::Rest::Grid &&
        pointsForEachBlock(axis.extent).value_or(INT64_MAX) > std::max<int64_t>(placement.tile, 1))
      lastOnX = std::max(lastOnX, axis.dimension);
  std::map<int, std::vector<const Placement*>> byDimension;
  for (const Placement& placement : schedule_.placements) {
    const int own = kernel_.axes[placement.axis].dimension;
    if (placement.rest == Placement::Rest::Grid)
      byDimension[own <= lastOnX || (schedule_.groupsBlocks && placement.tile > 0) ? 0 : own].push_back(&placement);
  }
  program_.grid.resize(byDimension.empty() ? 1 : byDimension.rbegin()->first + 1, LaunchExpr::constant(1));
  for (const auto& [dimension, sharing] : byDimension)
    for (const Placement* placement : sharing)
      program_.grid[dimension] = program_.grid[dimension] * countTiles(*placement, sharing.size() == 1);
  const auto blockId = [&](int dimension) {
    return builder_.append({.code = Opcode::BlockId, .axis = dimension}, {int32Type, {}});
  };
  const auto lowerBlock = [&](ValueId alongX) {
    for (const auto& [dimension, sharing] : byDimension)
      placeOnDimension(dimension, sharing, dimension == 0 ? alongX : blockId(dimension));
    lowerOps(kernel_.region.ops);
  };
  if (!schedule_.loopsOverGrid) return lowerBlock(blockId(0));

  // The counter has 64 bits, since its last step may pass 2^31.
  const auto wide = [&](ValueId value) { return builder_.convert(value, {ScalarType::I64}); };
  const Builder::CountedLoop loop{.start = wide(blockId(0)),
                                  .end = wide(arguments_.size(program_.grid[0], "blocks")),
                                  .step = wide(builder_.append({.code = Opcode::NumBlocks}, {int32Type, {}})),
                                  .counterName = "block",
                                  .asWhile = !ordered_.empty()};
  program_.grid[0] = LaunchExpr::binary(LaunchExpr::Kind::Min, program_.grid[0], LaunchExpr::constant(maxTileGrid[0]));
  builder_.countedLoop(loop, [&](ValueId block, const std::vector<ValueId>& none) {
    lowerBlock(builder_.convert(block, int32Type));
    return none;
  });
}

/// Scratch for every source block would be too large, so each tile block runs source blocks b, b + R, ... in its own.
void Lowering::lowerOnResidentBlocks() {
  const LaunchExpr count = gridDimension(0) * gridDimension(1) * gridDimension(2);
  program_.grid = {LaunchExpr::binary(LaunchExpr::Kind::Min, count, LaunchExpr::leaf(LaunchExpr::Kind::Resident))};
  const Builder::CountedLoop loop{.start = builder_.append({.code = Opcode::BlockId}, {int32Type, {}}),
                                  .end = arguments_.size(count, "blocks"),
                                  .step = builder_.append({.code = Opcode::NumBlocks}, {int32Type, {}}),
                                  .counterName = "block",
                                  .asWhile = true};
  builder_.countedLoop(loop, [&](ValueId block, const std::vector<ValueId>& none) {
    for (int dimension = 0; dimension < 3; ++dimension) {
      const ValueId extent = arguments_.size(gridDimension(dimension), gridName(dimension));
      const ValueId position = dimension < 2 ? builder_.apply(Opcode::Mod, {block, extent}) : block;
      const int axis = simt::blockAxis(dimension);
      placeAxis(lanes_.placementOf(axis), builder_.suggestName(position, kernel_.axes[axis].name));
      block = builder_.apply(Opcode::FloorDiv, {block, extent});
    }
    lowerOps(kernel_.region.ops);
    return none;
  });
}

} // namespace tilescope::tile
