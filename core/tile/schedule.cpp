#include "core/tile/schedule.h"

#include "core/analysis/axes.h"
#include "core/analysis/contraction.h"
#include "core/analysis/thread_values.h"
#include "core/base/diagnostic.h"
#include "core/base/walk.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {
namespace {

using simt::Axis;
using simt::AxisSet;
using simt::Op;
using simt::Opcode;
using Rest = Placement::Rest;

// Elements in a tile, as measured on an H100 or H200.
constexpr int64_t streamingTile = 1024;
constexpr int64_t reducingTile = 4096;
constexpr int64_t loopingTile = 128; ///< Its lanes all wait for the longest loop.
constexpr int64_t largestTile = int64_t{1} << 21;
constexpr int64_t rowOfSeveral = 128;

int64_t paddedExtent(const Axis& axis) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(axis.extent.value)));
}

struct Usage {
  AxisSet axes = 0; ///< Those along which the kernel's work differs, or must be repeated.
  bool reduces = false;
  bool loops = false;
};

Usage surveyUsage(const simt::Kernel& kernel) {
  const std::vector<AxisSet> axes = analysis::inferAxes(kernel);
  Usage usage;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Index) usage.axes |= simt::axisBit(op.target);
    usage.axes |= op.axes;
    usage.loops |= simt::isLoop(op.code);
    if (!simt::isAtomic(op.code)) return;
    usage.axes |= kernel.executionAxes();
    usage.reduces |= axes[op.index()] == 0;
  });
  for (int axis = 0; axis < std::ssize(kernel.axes); ++axis)
    if (kernel.axes[axis].kind == Axis::Kind::Parallel || !kernel.axes[axis].extent.operands.empty())
      usage.axes |= simt::axisBit(axis);
  return usage;
}

/// The axes that span the grid, z first.
std::vector<int> gridAxes(const simt::Kernel& kernel, AxisSet used) {
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(kernel.axes); ++axis) {
    const Axis& candidate = kernel.axes[axis];
    if ((candidate.kind == Axis::Kind::Block || candidate.kind == Axis::Kind::Parallel) &&
        ((used & simt::axisBit(axis)) != 0 || candidate.dimension == 0))
      axes.push_back(axis);
  }
  std::ranges::sort(axes, std::greater(), [&](int axis) { return kernel.axes[axis].dimension; });
  return axes;
}

Schedule productSchedule(const simt::Kernel& kernel, const analysis::ProductAxes& product, AxisSet used) {
  const bool onTensorCores = byteSize(product.operandType) == 2;
  const int64_t side = onTensorCores ? 128 : 64;
  // float32 products run on the ordinary cores, where a shallow tile without TMA is five times as fast.
  const bool isSingle = product.operandType == ScalarType::F32;
  Schedule schedule{.allowsTma = !isSingle, .occupancy = onTensorCores ? std::optional(2) : std::nullopt};
  for (const int axis : gridAxes(kernel, used))
    if (axis != product.rows && axis != product.columns) schedule.placements.push_back({axis, 0, Rest::Grid});
  schedule.placements.push_back({product.rows, side, Rest::Grid, "TM"});
  for (int axis = 0; axis < std::ssize(kernel.axes); ++axis)
    if (kernel.axes[axis].kind == Axis::Kind::Private)
      schedule.placements.push_back({axis, onTensorCores ? 64 : isSingle ? 8 : 16, Rest::Loop, "TK"});
  schedule.placements.push_back({product.columns, side, Rest::Grid, "TN"});
  return schedule;
}

Schedule plainSchedule(const simt::Kernel& kernel, const Usage& usage) {
  Schedule schedule;
  int64_t room = usage.loops ? loopingTile : usage.reduces ? reducingTile : streamingTile;
  for (const int axis : analysis::threadAxesInOrder(kernel)) {
    if ((usage.axes & simt::axisBit(axis)) == 0) continue;
    schedule.placements.push_back({axis, paddedExtent(kernel.axes[axis]), Rest::None});
    room = std::max<int64_t>(room / schedule.placements.back().tile, 1);
  }
  // Consecutive threads lie along x, so x gets the innermost dimension, and y what is left.
  const std::vector<int> axes = gridAxes(kernel, usage.axes);
  const auto isFree = [&](int axis) { return kernel.axes[axis].kind == Axis::Kind::Parallel; };
  const bool hasRows = std::ranges::count_if(axes, isFree) > 1;
  const bool hasThreads = !schedule.placements.empty();
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const bool isFirst = axis == axes.rbegin();
    const int64_t tile = isFirst ? (hasRows ? std::min(room, rowOfSeveral) : room) : isFree(*axis) ? room : 1;
    room /= tile;
    const bool inTile = tile > 1 || (isFirst && !hasThreads);
    const char* name = !isFirst ? "TILE_Y" : hasThreads ? "ROWS" : hasRows ? "TILE_X" : "TILE";
    schedule.placements.push_back({*axis, inTile ? tile : 0, Rest::Grid, inTile ? name : ""});
  }
  std::ranges::reverse(schedule.placements);
  return schedule;
}

[[noreturn]] void refuseExtents(const simt::Kernel& kernel, const std::string& message) {
  throw Refusal({"E104", kernel.range, message, "Change the tile, or leave it to the default."});
}

void overrideExtents(const simt::Kernel& kernel, Schedule& schedule, const std::vector<int64_t>& extents) {
  std::vector<std::string> names;
  for (const Rest rest : {Rest::Grid, Rest::Loop})
    for (const Placement& placement : schedule.placements)
      if (placement.rest == rest && !placement.constant.empty() && std::ranges::count(names, placement.constant) == 0)
        names.push_back(placement.constant);
  if (extents.size() > names.size())
    refuseExtents(kernel, "the tile has " + std::to_string(extents.size()) + " extents, but this kernel's has " +
                              std::to_string(names.size()) + " to choose");
  for (size_t at = 0; at < extents.size(); ++at) {
    if (extents[at] < 1 || extents[at] > largestTile || !std::has_single_bit(static_cast<uint64_t>(extents[at])))
      refuseExtents(kernel, "a tile's extent must be a power of two up to 2^21, not " + std::to_string(extents[at]));
    for (Placement& placement : schedule.placements)
      if (placement.constant == names[at]) placement.tile = extents[at];
  }
  int64_t elements = 1;
  for (const Placement& placement : schedule.placements) {
    if (placement.rest != Rest::Loop) elements *= std::max<int64_t>(placement.tile, 1);
    if (elements > largestTile)
      refuseExtents(kernel, "the tile has more than " + std::to_string(largestTile) + " elements");
  }
}

} // namespace

Schedule faithfulSchedule(const simt::Kernel& kernel) {
  Schedule schedule{.mirrorsBlock = true};
  for (int dimension = 0; dimension < 3; ++dimension)
    schedule.placements.push_back({simt::blockAxis(dimension), 0, Rest::Grid});
  const int threads = analysis::threadAxesInOrder(kernel).front();
  schedule.placements.push_back({threads, paddedExtent(kernel.axes[threads]), Rest::None});
  return schedule;
}

Schedule liftedSchedule(const simt::Kernel& kernel, const std::vector<int64_t>& extents) {
  const Usage usage = surveyUsage(kernel);
  const auto product = analysis::productAxes(kernel);
  Schedule schedule = product ? productSchedule(kernel, *product, usage.axes) : plainSchedule(kernel, usage);
  overrideExtents(kernel, schedule, extents);
  return schedule;
}

} // namespace tilescope::tile
