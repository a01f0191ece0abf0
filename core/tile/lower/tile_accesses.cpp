#include "core/tile/lower/tile_accesses.h"

#include "core/analysis/launch_values.h"
#include "core/tile/lower/elements.h"
#include "core/tile/lower/guards.h"
#include "core/tile/lower/windows.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

/// What a tile is loaded from or stored to.
struct Place {
  int array;
  std::vector<int> axes;        ///< One for each dimension.
  std::vector<ValueId> indices; ///< Of the tile, along each dimension.
  std::optional<ValueId> window;
  ValueId isInside; ///< A scalar bool. Where it is false, a stored tile lies wholly outside and is skipped.
};

simt::AxisSet setOf(const std::vector<int>& axes) {
  simt::AxisSet set = 0;
  for (const int axis : axes) set |= simt::axisBit(axis);
  return set;
}

std::vector<int> tiledAmong(std::vector<int> axes, simt::AxisSet tiled) {
  std::erase_if(axes, [&](int axis) { return (tiled & simt::axisBit(axis)) == 0; });
  return axes;
}

Shape shapeAlong(const LaneBuilder& lanes, const std::vector<int>& axes) {
  Shape shape;
  for (const int axis : axes) shape.push_back(lanes.dimOf(axis));
  return shape;
}

std::optional<Place> placeOf(Context& context, const simt::Op& op) {
  const Source& source = context.source;
  const auto positionsAlong = [&](const std::vector<int>& axes) {
    std::vector<ValueId> positions(axes.size());
    std::ranges::transform(axes, positions.begin(), [&](int axis) { return context.positions.positionOf(axis); });
    return positions;
  };
  if (const LaunchView* view = context.arrays.viewOf(op))
    return Place{context.arrays.arrayOfView(op), view->axes, positionsAlong(view->axes), std::nullopt,
                 context.lanes.always().id};
  const WindowAccess* access = context.arrays.windowOf(op);
  if (access == nullptr) return std::nullopt;
  std::vector<simt::ValueId> untested = access->guards;
  std::erase_if(untested, [&](simt::ValueId guard) { return context.positions.meets(guard); });
  // A load in a branch of its own is not pipelined. Attention measured up to 1.6 times slower than with a gather.
  if (op.code == Simt::Load && !untested.empty()) return std::nullopt;
  analysis::addConditions(context.program.conditions, strideConditions(source, *access));
  Place place{context.arrays.arrayOf(op.target), access->layout.axes, positionsAlong(access->layout.axes),
              makeWindow(context, op, *access), context.lanes.always().id};
  if (const auto& advance = access->advance) {
    ValueId& index = place.indices[advance->dimension];
    index = context.builder.apply(Opcode::Add, {tilesAdvanced(context, *access), index});
  }
  for (const simt::ValueId guard : untested)
    place.isInside = context.builder.apply(Opcode::And, {place.isInside, isMetByFirstLane(context, guard)});
  return place;
}

/// `operands` are those that come before the tile's indices.
Op accessTo(Context& context, Opcode code, const Place& place, std::vector<ValueId> operands = {}) {
  const Hints& hints = context.source.schedule.hints;
  // Making a descriptor for a window costs more than TMA saves on the small tiles of the CUDA cores.
  const bool isWorthTma = !place.window || context.program.arguments[place.array].dtype.scalar != ScalarType::F32 ||
                          context.source.schedule.tf32 != Tf32::Never;
  operands.insert(operands.end(), place.indices.begin(), place.indices.end());
  if (place.window) operands.push_back(*place.window);
  return {.code = code,
          .operands = std::move(operands),
          .target = place.array,
          .inWindow = place.window.has_value(),
          .allowTma = hints.allowTma.value_or(false) && isWorthTma && place.axes.size() > 1,
          .latency = code == Opcode::Load ? hints.latency : std::nullopt};
}

void loadTile(Context& context, const simt::Op& op, const Place& place) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  Op load = accessTo(context, Opcode::Load, place);
  const bool isMasked = !source.facts.isConstant(op.predicate(), 1);
  load.padding = source.combinesLanes || isMasked ? Padding::Zero : Padding::Undetermined;
  const Type type{context.program.arguments[load.target].dtype, shapeAlong(lanes, place.axes)};
  const ValueId tile = builder.append(std::move(load), type);
  const std::vector<int> tiled = tiledAmong(place.axes, source.tiled);
  const ValueId loaded =
      builder.permute(builder.reshape(tile, shapeAlong(lanes, tiled)), tiled, lanes.inOrder(setOf(tiled)));
  const std::string& name = source.nameOf(op.result());
  builder.suggestName(loaded, name.empty() ? source.kernel.buffers[op.target].name + "_tile" : name);
  context.values.set(op.result(), {loaded, setOf(tiled)});
}

void storeTile(Context& context, const simt::Op& op, const Place& place) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const std::vector<int> tiled = tiledAmong(place.axes, context.source.tiled);
  const Lanes value = lanes.spread(storedValue(context, op), setOf(tiled));
  const ValueId tile = builder.permute(value.id, lanes.inOrder(value.axes), tiled);
  Op store = accessTo(context, Opcode::Store, place, {builder.reshape(tile, shapeAlong(lanes, place.axes))});
  // A thread's stores in a loop of the source may overwrite each other, and those through TMA are asynchronous.
  store.allowTma = store.allowTma && !context.source.storesInLoops.contains(&op);
  builder.onlyIf(place.isInside, [&] { builder.append(store); });
}

} // namespace

bool lowerTileAccess(Context& context, const simt::Op& op) {
  const std::optional<Place> place = placeOf(context, op);
  if (place) (op.code == Simt::Load ? loadTile : storeTile)(context, op, *place);
  return place.has_value();
}

bool isZeroPadded(const Context& context, simt::ValueId value, simt::AxisSet along) {
  const Source& source = context.source;
  const simt::Op& op = source.facts.definition(value);
  if (info(op.code).signature == simt::Signature::Cast) return isZeroPadded(context, op.operands[0], along);
  if (op.code == Simt::FMul)
    return isZeroPadded(context, op.operands[0], along) && isZeroPadded(context, op.operands[1], along);
  return op.code == Simt::Load && (along & ~source.axes[op.index()]) == 0 &&
         (context.arrays.viewOf(*source.definitions[value].op) != nullptr || (along & ~source.loopAxes) == 0);
}

} // namespace tilescope::tile
