#include "core/mapping/map_kernel.h"

#include "core/base/diagnostic.h"
#include "core/mapping/row_lengths.h"
#include "core/mapping/small_launch.h"
#include "core/mapping/thread_trace.h"
#include "core/sim/inference/size_solver.h"
#include "core/sim/launch/size_expression.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tilescope::mapping {
namespace {

/// Of a longer array, only rows that are accessed are shown.
constexpr int64_t mostCellsOfWholeArray = 1 << 16;
constexpr int64_t mostCells = 1 << 18;
constexpr int64_t longestRow = 1 << 14;
constexpr int64_t flatRow = 64;

int64_t rowBytesOf(const Request& request, const TracedLaunch& traced, const Array& array) {
  if (array.isShared())
    return sharedRowBytes(request.inspection.kernel, traced.launch, request.inspection.sharedShapes, array.buffer);
  const RowLengths indexed = rowLengthsOf(request.inspection.kernel, traced.launch, array.buffer);
  const bool hasView = traced.tiles && traced.tiles->rowBytes.contains(array.parameter);
  const int64_t ofView = hasView ? traced.tiles->rowBytes.at(array.parameter) : 0;
  if (indexed.byArgument != 0 && (indexed.byConstant == 0 || ofView != indexed.byConstant)) return indexed.byArgument;
  if (hasView) return ofView;
  // A constant stride may only be one thread's share. Lifting has removed those.
  const bool isLifted = traced.tiles && !request.tiling.extentNames.empty();
  return isLifted && !traced.tiles->inMatrices.contains(array.parameter) ? 0 : indexed.byConstant;
}

/// A stencil leaves the last rows of its output alone, but an argument tells how many there are.
int64_t rowsOf(const simt::Kernel& kernel, const sim::Launch& launch, int64_t reached) {
  int64_t rows = reached + std::min<int64_t>(reached / 4, 4) + 1;
  const int64_t tooMany = rows;
  for (size_t number = 0; number < kernel.parameters.size(); ++number)
    if (const auto value = static_cast<int64_t>(launch.arguments[number].bits);
        sim::isIntegerScalar(kernel.parameters[number]) && value >= reached)
      rows = std::min(rows, value);
  return rows == tooMany ? reached : rows;
}

void giveShape(const Request& request, const TracedLaunch& traced, Array& array) {
  const auto given = request.inspection.request.file.arrays.find(array.name);
  const bool hasLength = traced.isOwn && !array.isShared() && given != request.inspection.request.file.arrays.end() &&
                         (given->second.count || given->second.values || given->second.bytes);
  if (hasLength) array.elements = std::ssize(traced.launch.arguments[array.parameter].memory) / array.elementBytes;
  const int64_t rowBytes = rowBytesOf(request, traced, array);
  const int64_t columns = rowBytes / array.elementBytes;
  array.isFlat = rowBytes % array.elementBytes != 0 || columns < 2 || columns >= array.elements || columns > longestRow;
  array.columns = array.isFlat ? array.elements : columns;
  if (!array.isFlat && !hasLength && !array.isShared())
    array.elements = rowsOf(request.inspection.kernel, traced.launch, array.rows()) * columns;
}

/// A cooperative copy indexes a matrix as a flat array, but its twin is often indexed by rows.
void borrowShapes(const TracedLaunch& traced, std::vector<Array>& arrays) {
  for (Array& array : arrays) {
    if (!array.isFlat || array.isShared() || (traced.tiles && traced.tiles->rowBytes.contains(array.parameter)))
      continue;
    const auto twin = std::ranges::find_if(arrays, [&](const Array& other) {
      return !other.isFlat && !other.isShared() && other.elements == array.elements;
    });
    if (twin == arrays.end()) continue;
    array.isFlat = false;
    array.columns = twin->columns;
  }
}

void leaveOutUnusedRows(Mapping& mapping, int number) {
  Array& array = mapping.arrays[number];
  if (array.elements <= mostCellsOfWholeArray) return;
  if (array.isFlat) array.columns = flatRow;
  std::set<int64_t> rows;
  for (const Access& access : mapping.accesses)
    if (access.array == number) rows.insert(access.cell / array.columns);
  if (std::ssize(rows) == array.rows() && array.elements <= mostCells) {
    if (array.isFlat) array.columns = array.elements;
    return;
  }
  array.shownRows.assign(rows.begin(), rows.end());
  if (array.cells() > mostCells) {
    array.shownRows.resize(mostCells / array.columns);
    mapping.caveats.push_back(fmt::format("Only the start of {} is drawn.", array.name));
  }
  for (Access& access : mapping.accesses)
    if (access.array == number) access.cell = static_cast<int32_t>(array.cellOf(access.cell));
}

void removeUnusedArrays(Mapping& mapping) {
  std::vector<uint16_t> places;
  std::vector<Array> used;
  for (Array& array : mapping.arrays) {
    places.push_back(used.size());
    if (array.isRead || array.isWritten) used.push_back(std::move(array));
  }
  mapping.arrays = std::move(used);
  for (Access& access : mapping.accesses) access.array = places[access.array];
}

tl::expected<Mapping, std::string> traced(const Request& request, const std::stop_token& stop) {
  const sim::Launch* const own = ownLaunchOf(request.inspection);
  std::optional<TracedLaunch> chosen;
  if (request.keepsOwnLaunch && own != nullptr) {
    chosen = {*own, std::nullopt, true};
    if (request.program != nullptr) chosen->tiles = traceTiles(*request.program, *own, stop);
  } else {
    chosen = smallLaunch(request.inspection.kernel, request.inspection.request, own, request.program, stop);
  }
  if (!chosen)
    return tl::unexpected<std::string>("No small launch of this kernel was found. Give one in a launch file.");
  if (std::ranges::min(chosen->launch.grid) <= 0) return tl::unexpected<std::string>("The grid is empty.");

  Mapping mapping = traceThreads(request.inspection.kernel, {chosen->launch}, stop);
  mapping.launch = sim::describeLaunch(request.inspection.kernel.parameters, chosen->launch);
  mapping.isOwnLaunch = chosen->isOwn;
  removeUnusedArrays(mapping);
  if (std::ranges::all_of(mapping.arrays, &Array::isShared))
    return tl::unexpected(
        fmt::format("With {}, the kernel accesses no array. {}", mapping.launch, fmt::join(mapping.caveats, " ")));
  for (Array& array : mapping.arrays) giveShape(request, *chosen, array);
  borrowShapes(*chosen, mapping.arrays);
  for (int number = 0; number < std::ssize(mapping.arrays); ++number) leaveOutUnusedRows(mapping, number);
  if (!chosen->tiles)
    mapping.whyNoTiles = "The kernel was not converted.";
  else if (!chosen->tiles->failure.empty())
    mapping.whyNoTiles = "The conversion cannot be traced at these sizes: " + chosen->tiles->failure + ".";
  else
    addTiles(*chosen->tiles, mapping);
  const tile::Tiling& tiling = request.tiling;
  for (size_t at = 0; chosen->tiles && at < std::min(tiling.extentNames.size(), tiling.chosen.extents.size()); ++at)
    if (const auto here = chosen->tiles->constants.find(tiling.extentNames[at]); here != chosen->tiles->constants.end())
      mapping.tileExtents.push_back({here->first, here->second, tiling.chosen.extents[at]});
  if (mapping.tileBlocks.empty() && mapping.whyNoTiles.empty())
    mapping.whyNoTiles = "The conversion launches nothing at these sizes.";
  return mapping;
}

} // namespace

const sim::Launch* ownLaunchOf(const advisor::Inspection& inspection) {
  return inspection.launch && inspection.launch->arrays.empty() ? &inspection.launch->launch : nullptr;
}

tl::expected<Overview, std::string> mapKernel(const Request& request, const std::stop_token& stop) {
  try {
    auto mapping = traced(request, stop);
    if (stop.stop_requested()) return tl::unexpected<std::string>("Stopped.");
    return std::move(mapping).map(overviewOf);
  } catch (const sim::BadLaunchFile& error) {
    return tl::unexpected(error.what());
  } catch (const InternalError& error) {
    return tl::unexpected(error.what());
  }
}

} // namespace tilescope::mapping
