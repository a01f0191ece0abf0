#include "core/tile/ir/small_tiles.h"

#include "core/base/walk.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tilescope::tile {
namespace {

using Kind = LaunchExpr::Kind;

constexpr int defaultWarps = 4;

/// Of the extent of a tile.
int64_t lowerBoundOf(const LaunchExpr& extent) {
  if (extent.operands.empty()) return extent.isConstant() ? std::max<int64_t>(extent.value, 1) : 1;
  const int64_t left = lowerBoundOf(extent.operands[0]), right = lowerBoundOf(extent.operands[1]);
  if (extent.kind == Kind::Max) return std::max(left, right);
  return extent.kind == Kind::TileFor || extent.kind == Kind::Min ? std::min(left, right) : 1;
}

/// The values that reach an op which broadcasts them, or moves their elements.
std::set<ValueId> laidOutAgain(const Program& program) {
  std::vector<const Op*> ops;
  std::vector<ValueId> carried; // By loops and branches. Any that has an operand's type is taken to continue it.
  walk(program.region, [&](const Op& op) {
    ops.push_back(&op);
    if (isControl(op.code)) carried.insert(carried.end(), op.results.begin(), op.results.end());
    for (const Region& nested : op.regions)
      carried.insert(carried.end(), nested.arguments.begin(), nested.arguments.end());
  });
  std::set<ValueId> values;
  const auto keeps = [&](const Op& op, ValueId operand) {
    const Type& type = program.typeOf(operand);
    if (isControl(op.code))
      return std::ranges::none_of(carried,
                                  [&](ValueId id) { return values.contains(id) && program.typeOf(id) == type; });
    if (writesArray(op.code)) return type.shape == program.typeOf(op.operands[0]).shape;
    return (isElementwise(op.code) || op.code == Opcode::Gather) && type.shape == program.typeOf(op.result()).shape &&
           !values.contains(op.result());
  };
  for (size_t before = SIZE_MAX; std::exchange(before, values.size()) != values.size();)
    for (const Op* op : std::views::reverse(ops))
      for (const ValueId operand : op->operands)
        if (!keeps(*op, operand)) values.insert(operand);
  return values;
}

/// `later` has the arrays that may be written after the region.
void findOverwritten(const Region& region, std::set<int> later, std::vector<const Op*>& found) {
  for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
    std::set<int> within = later;
    for (const Region& nested : op->regions)
      walk(nested, [&](const Op& inner) {
        if (writesArray(inner.code)) within.insert(inner.target);
      });
    for (const Region& nested : op->regions) findOverwritten(nested, isLoop(op->code) ? within : later, found);
    later = std::move(within);
    if (writesArray(op->code))
      later.insert(op->target);
    else if (accessesArray(op->code) && later.contains(op->target))
      found.push_back(&*op);
  }
}

} // namespace

int64_t threadsOf(const Program& program) {
  const int warps = std::max(program.workerWarps.value_or(defaultWarps), defaultWarps);
  return int64_t{warpSize} * std::max(warps, program.moreWarps ? program.moreWarps->workerWarps : 0);
}

std::optional<LaunchCondition> fillsBlock(const Program& program, const Shape& shape) {
  LaunchExpr elements = LaunchExpr::constant(1);
  int64_t least = 1;
  for (const Dim& dim : shape) {
    const auto argument = std::ranges::find_if(program.arguments, [&](const Argument& one) {
      return dim.isFitted && one.kind == Argument::Kind::Constant && one.name == dim.name;
    });
    const LaunchExpr extent = argument == program.arguments.end() ? LaunchExpr::constant(dim.extent) : argument->size;
    elements = elements * extent;
    least *= lowerBoundOf(extent);
  }
  if (least >= threadsOf(program)) return std::nullopt;
  return LaunchCondition{LaunchExpr::constant(threadsOf(program)), elements};
}

std::set<ValueId> loadsToHold(const Program& program) {
  std::vector<const Op*> overwritten;
  findOverwritten(program.region, {}, overwritten);
  std::erase_if(overwritten,
                [&](const Op* load) { return !fillsBlock(program, program.typeOf(load->result()).shape); });
  if (overwritten.empty()) return {};
  const std::set<ValueId> moved = laidOutAgain(program);
  std::set<ValueId> held;
  for (const Op* load : overwritten)
    if (program.typeOf(load->result()).shape.size() > 1 || moved.contains(load->result())) held.insert(load->result());
  return held;
}

} // namespace tilescope::tile
