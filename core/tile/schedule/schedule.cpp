#include "core/tile/schedule/schedule.h"

#include "core/analysis/axes.h"
#include "core/analysis/axis_use.h"
#include "core/analysis/thread_values.h"
#include "core/base/diagnostic.h"
#include "core/tile/schedule/default_schedule.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {
namespace {

using Fit = Placement::Fit;
using Kind = LaunchExpr::Kind;
using Rest = Placement::Rest;

constexpr int64_t enoughTiles = 256;
constexpr int64_t narrowestColumns = 16;
constexpr int64_t largestTile = int64_t{1} << 21;

[[noreturn]] void refuseExtents(const simt::Kernel& kernel, const std::string& message) {
  throw Refusal({"E104", kernel.range, message, "Change --tile, or leave it out to get the default tile."});
}

void overrideExtents(const simt::Kernel& kernel, Schedule& schedule, const std::vector<int64_t>& extents) {
  const std::vector<const Placement*> free = freePlacements(schedule);
  if (extents.size() > free.size())
    refuseExtents(kernel, "the requested tile has " + std::to_string(extents.size()) +
                              " extents, but this kernel's tile has only " + std::to_string(free.size()) +
                              " that can be chosen");
  for (size_t at = 0; at < extents.size(); ++at) {
    if (extents[at] < 1 || extents[at] > largestTile || !std::has_single_bit(static_cast<uint64_t>(extents[at])))
      refuseExtents(kernel, "a tile's extent must be a power of two up to 2^21, not " + std::to_string(extents[at]));
    schedule.placements[free[at] - schedule.placements.data()].tile = extents[at];
  }
  // No value need span all axes: those of a matrix multiply do not, nor do those of sums over different rows.
  const std::vector<simt::AxisSet> spans = analysis::inferAxes(kernel);
  for (const simt::AxisSet axes : std::set(spans.begin(), spans.end())) {
    int64_t elements = 1;
    for (const Placement& placement : schedule.placements) {
      if ((axes & simt::axisBit(placement.axis)) != 0) elements *= std::max<int64_t>(placement.tile, 1);
      if (elements > largestTile)
        refuseExtents(kernel, "the tile has more than " + std::to_string(largestTile) + " elements");
    }
  }
}

} // namespace

LaunchExpr tileExtent(const simt::Kernel& kernel, const Schedule& schedule, const Placement& placement) {
  LaunchExpr tile = LaunchExpr::constant(std::max<int64_t>(placement.tile, 1));
  if (placement.fit == Fit::None) return tile;
  if (placement.fit == Fit::ToExtent)
    return LaunchExpr::binary(Kind::TileFor, kernel.axes[placement.axis].extent, tile);
  if (placement.fit == Fit::ToGrid) {
    LaunchExpr points = LaunchExpr::constant(1);
    for (const Placement& other : schedule.placements)
      if (other.rest == Rest::Grid) points = points * kernel.axes[other.axis].extent;
    const LaunchExpr share = LaunchExpr::binary(Kind::FloorDiv, points, LaunchExpr::constant(enoughTiles));
    const LaunchExpr wanted = LaunchExpr::binary(Kind::Max, share, LaunchExpr::constant(narrowestColumns));
    return LaunchExpr::binary(Kind::TileFor, LaunchExpr::binary(Kind::Min, kernel.axes[placement.axis].extent, wanted),
                              tile);
  }
  LaunchExpr taken = LaunchExpr::constant(1);
  for (const Placement& other : schedule.placements)
    if (other.fit != Fit::ToRoom || &other > &placement) taken = taken * tileExtent(kernel, schedule, other);
  const LaunchExpr room = LaunchExpr::binary(Kind::FloorDiv, LaunchExpr::constant(schedule.room), taken);
  return LaunchExpr::binary(Kind::TileFor, kernel.axes[placement.axis].extent,
                            LaunchExpr::binary(Kind::Max, room, tile));
}

bool followsGrid(const LaunchExpr& size) {
  return size.kind == Kind::Grid || std::ranges::any_of(size.operands, followsGrid);
}

Schedule faithfulSchedule(const simt::Kernel& kernel) {
  Schedule schedule{.mirrorsBlock = true};
  for (int dimension = 0; dimension < 3; ++dimension)
    schedule.placements.push_back({simt::blockAxis(dimension), 0, Rest::Grid});
  const int threads = analysis::threadAxesInOrder(kernel).front();
  const auto count = static_cast<uint64_t>(kernel.axes[threads].extent.value);
  schedule.placements.push_back({threads, static_cast<int64_t>(std::bit_ceil(count)), Rest::None});
  // More lanes than that would spill.
  if (count <= streamingTile / 4) schedule.hints.occupancy = leanOccupancy;
  return schedule;
}

Schedule liftedSchedule(const simt::Kernel& kernel, const std::vector<int64_t>& extents, Tf32 tf32) {
  Schedule schedule = defaultSchedule(kernel, tf32);
  overrideExtents(kernel, schedule, extents);
  return schedule;
}

std::vector<const Placement*> freePlacements(const Schedule& schedule) {
  std::vector<const Placement*> free;
  for (const Rest rest : {Rest::Grid, Rest::Loop, Rest::None})
    for (const Placement& placement : schedule.placements)
      if (placement.rest == rest && !placement.constant.empty()) free.push_back(&placement);
  return free;
}

std::optional<Schedule> withWholeRows(const simt::Kernel& kernel, const Schedule& schedule) {
  Schedule whole = schedule;
  Placement& columns = whole.placements.back();
  if (columns.rest != Rest::Loop || columns.fit != Fit::ToExtent || columns.tile < rowChunk ||
      analysis::surveyAxisUse(kernel).sweeps[columns.axis] < 2)
    return std::nullopt;
  columns.rest = Rest::None;
  columns.tile = std::max(columns.tile, longestWholeRow);
  const LaunchExpr& extent = kernel.axes[columns.axis].extent;
  whole.suits = {{LaunchExpr::constant(1), extent}, {extent, LaunchExpr::constant(columns.tile)}};
  return whole;
}

} // namespace tilescope::tile
