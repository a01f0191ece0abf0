#include "core/tile/lower/exchanges.h"

#include "core/analysis/bit_map.h"
#include "core/tile/lower/elements.h"
#include "core/tile/lower/step_in_shape.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

namespace tilescope::tile {
namespace {

using analysis::BitMap;
using analysis::SourceBit;

/// Neighbouring bits that move together, and so share a dimension.
struct Run {
  int from; ///< As of its lowest bit.
  int bits;
  int value; ///< Of constant bits; 1 for a single bit that is flipped.
};

/// The highest first, as the dimensions stand.
std::vector<Run> runsOf(const BitMap& map) {
  std::vector<Run> runs;
  for (const SourceBit& bit : map) {
    Run* const last = runs.empty() ? nullptr : &runs.back();
    const bool joins =
        last != nullptr &&
        (last->from < 0 ? bit.from < 0 : bit.from == last->from + last->bits && last->value == 0 && !bit.isSet);
    if (joins)
      last->value |= (bit.isSet ? 1 : 0) << last->bits++;
    else
      runs.push_back({bit.from, 1, bit.isSet ? 1 : 0});
  }
  std::ranges::reverse(runs);
  return runs;
}

/// Rearranges the last dimension of tiles.
class Reshaper {
public:
  Reshaper(Builder& builder, Shape shape) : builder_(builder), lanes_(shape.back().extent), lead_(std::move(shape)) {
    lead_.pop_back();
  }

  ValueId read(const std::vector<ValueId>& values, BitMap map) {
    const ValueId all = stack(values, map);
    std::vector<Run> runs = runsOf(map);
    ValueId tile = select(builder_.reshape(all, shapeOf(runs)), runs);
    std::erase_if(runs, [](const Run& run) { return run.from < 0; });
    tile = builder_.reshape(tile, shapeOf(runs));
    const std::vector<int> before = labelsOf(runs);
    std::ranges::sort(runs, std::greater(), &Run::from);
    return repeat(builder_.permute(tile, before, labelsOf(runs)), runs);
  }

private:
  Shape shapeOf(const std::vector<Run>& runs) const {
    Shape shape = lead_;
    for (const Run& run : runs) shape.push_back({int64_t{1} << run.bits});
    return shape;
  }

  Shape withLast(std::initializer_list<Dim> dims) const {
    Shape shape = lead_;
    shape.insert(shape.end(), dims);
    return shape;
  }

  std::vector<int> labelsOf(const std::vector<Run>& runs) const {
    std::vector<int> labels(lead_.size());
    std::iota(labels.begin(), labels.end(), -static_cast<int>(labels.size()));
    for (const Run& run : runs) labels.push_back(run.from);
    return labels;
  }

  /// Interleaves the values so that no permute is needed, if that can be. The result is then the array itself.
  ValueId stack(std::vector<ValueId> values, BitMap& map) {
    if (values.size() == 1) return values.front();
    const int laneBits = std::countr_zero(static_cast<uint64_t>(lanes_));
    const auto movedTo = [&](int place) {
      BitMap moved = map;
      std::rotate(moved.begin() + place, moved.begin() + laneBits, moved.end());
      return moved;
    };
    const auto keepsOrder = [&](int place) {
      BitMap moved = movedTo(place);
      std::erase_if(moved, [](const SourceBit& bit) { return bit.from < 0; });
      return std::ranges::is_sorted(moved, {}, &SourceBit::from);
    };
    for (int place = 0; place <= laneBits; ++place) {
      if (!keepsOrder(place)) continue;
      if (const auto joined = joinInShape(values, place)) {
        map = movedTo(place);
        return *joined;
      }
    }
    // A network that starts at its widest stride can only narrow it, and its next step is then in shape.
    int place = keepsOrder(laneBits) ? laneBits : 0;
    while (place < laneBits && !keepsOrder(place)) ++place;
    map = movedTo(place);
    for (ValueId& value : values) value = builder_.reshape(value, withLast({{lanes_ >> place}, {int64_t{1} << place}}));
    return builder_.suggestName(builder_.join(std::move(values)), "both");
  }

  /// Joins the values above the lowest `place` bits of the lanes, if they come from tiles that were parted there.
  std::optional<ValueId> joinInShape(std::vector<ValueId> values, int place) {
    Shape split{Dim{}};
    if (lanes_ >> place > 1) split.insert(split.begin(), {lanes_ >> place});
    const auto axis = static_cast<int>(lead_.size() + split.size() - 1);
    if (place > 0) split.push_back({int64_t{1} << place});
    StepInShape step(builder_, std::move(split));
    if (std::ranges::none_of(values, [&](ValueId value) { return step.reaches(value); })) return std::nullopt;
    for (ValueId& value : values) value = step.inShape(value);
    return builder_.suggestName(builder_.join(std::move(values), axis), "both");
  }

  /// Takes the part that the constant bits pick, and swaps the halves of each flipped bit.
  ValueId select(ValueId tile, const std::vector<Run>& runs) {
    Op extract{.code = Opcode::Extract, .operands = std::vector(1 + lead_.size(), builder_.int32(0))};
    Type part = builder_.typeOf(tile);
    for (size_t at = 0; at < runs.size(); ++at) {
      extract.operands.push_back(builder_.int32(runs[at].from < 0 ? runs[at].value : 0));
      if (runs[at].from < 0) part.shape[lead_.size() + at] = {};
    }
    extract.operands.front() = builder_.suggestName(tile, "pairs");
    if (part != builder_.typeOf(tile)) tile = builder_.append(std::move(extract), part);
    for (size_t at = 0; at < runs.size(); ++at) {
      if (runs[at].from < 0 || runs[at].value == 0) continue;
      const auto axis = static_cast<int>(lead_.size() + at);
      const auto half = [&](int which) { return builder_.slice(tile, axis, builder_.int32(which)); };
      tile = builder_.append({.code = Opcode::Cat, .operands = {half(1), half(0)}, .axis = axis}, part);
    }
    return tile;
  }

  /// Lanes that differ only in bits which the position leaves out read the same.
  ValueId repeat(ValueId tile, const std::vector<Run>& runs) {
    Shape narrow = lead_;
    Shape wide = lead_;
    int top = std::countr_zero(static_cast<uint64_t>(lanes_));
    const auto skipTo = [&](int bit) {
      if (top == bit) return;
      narrow.emplace_back();
      wide.push_back({int64_t{1} << (top - bit)});
    };
    for (const Run& run : runs) {
      skipTo(run.from + run.bits);
      narrow.push_back(wide.emplace_back(Dim{int64_t{1} << run.bits}));
      top = run.from;
    }
    skipTo(0);
    return builder_.reshape(builder_.broadcast(builder_.reshape(tile, narrow), wide), withLast({{lanes_}}));
  }

  Builder& builder_;
  int64_t lanes_;
  Shape lead_;
};

} // namespace

Lanes lowerAt(Context& context, const simt::Op& op) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const int axis = std::countr_zero(op.axes);
  const std::vector<simt::ValueId> values = analysis::valuesOf(op);
  // A GPU reads zero from a lane that does not run the shuffle.
  const bool hasAbsentLanes = source.schedule.mirrorsBlock && (context.mask().axes & op.axes) != 0;
  const Lanes value = hasAbsentLanes ? lanes.masked(context.mask(), context.values.get(values.front()), 0)
                                     : context.values.get(values.front());
  if (values.size() == 1 && (value.axes & op.axes) == 0) return value;
  if (const auto fixed = values.size() == 1 ? source.facts.constant(op.operands[1]) : std::nullopt) {
    const auto position = static_cast<int64_t>(*fixed % lanes.placementOf(axis).tile);
    const ValueId one = builder.slice(value.id, lanes.dimensionOf(axis, value.axes), builder.int32(position));
    return {builder.reshape(one, lanes.shapeOf(value.axes & ~op.axes)), value.axes & ~op.axes};
  }
  if (const auto map = analysis::bitMapOf(source.kernel, source.facts, op)) {
    simt::AxisSet axes = op.axes;
    for (const simt::ValueId one : values) axes |= context.values.get(one).axes;
    std::vector<int> laneLast = lanes.inOrder(axes & ~op.axes);
    laneLast.push_back(axis);
    std::vector<ValueId> tiles;
    for (const simt::ValueId one : values) {
      const Lanes part = lanes.spread(one == values.front() ? value : context.values.get(one), axes);
      const ValueId tile = builder.convert(part.id, builder.dtypeOf(value.id));
      tiles.push_back(builder.permute(tile, lanes.inOrder(axes), laneLast));
    }
    const ValueId read = Reshaper(builder, builder.typeOf(tiles.front()).shape).read(tiles, *map);
    return {builder.permute(read, laneLast, lanes.inOrder(axes)), axes};
  }
  const Lanes position{builder.convert(context.values.get(op.operands[1]).id, int32Type),
                       context.values.get(op.operands[1]).axes};
  const ScratchSlice& slice = context.arrays.exchangeScratch(source.kernel.typeOf(op.result()));
  const auto addressAt = [&](Lanes lane) {
    return Address{slice.array, lanes.spread(lanes.apply(Opcode::Add, {{slice.start}, lane}), op.axes), lanes.always()};
  };
  scatter(context, addressAt(context.positions.indexOf(axis)),
          {builder.bitcast(value.id, context.program.arguments[slice.array].dtype), value.axes});
  return {builder.bitcast(gather(context, addressAt(position)).id, builder.dtypeOf(value.id)), op.axes};
}

} // namespace tilescope::tile
