#include "core/heatmap/heatmap.h"

#include "core/advisor/profile/profile.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <set>
#include <span>

namespace tilescope::heatmap {
namespace {

using namespace advisor;

constexpr int tickEvery = 8;

/// "3.9k"
std::string brief(double count) {
  const int thousands = std::clamp(static_cast<int>(std::log10(std::max(count * 1.005, 1.0)) / 3), 0, 4);
  const double scaled = count / std::pow(1000, thousands);
  if (thousands == 0) return fmt::format("{:.0f}", count);
  return fmt::format("{:.{}f}{}", scaled, scaled < 9.95 ? 1 : 0, " kMGT"[thousands]);
}

/// The singular of `transactionsName`.
std::string_view transactionName(const AccessProfile& access) {
  if (access.space == simt::MemorySpace::Shared) return "wavefront";
  return access.space == simt::MemorySpace::Constant ? "address" : "sector";
}

std::vector<Tick> countingTicks(int count) {
  std::vector<Tick> ticks;
  for (int at = 0; at < count; at += tickEvery) ticks.push_back({at + 0.5, std::to_string(at)});
  ticks.push_back({count - 0.5, std::to_string(count - 1)});
  return ticks;
}

/// Calls `visit(lane, first, end)` for each piece of each lane's bytes that lies within one unit.
template <class Visit>
void forEachPiece(const AccessProfile& access, int64_t unit, const Visit& visit) {
  for (int lane = 0; lane < warpSize; ++lane) {
    const int64_t offset = access.sample->offsets[lane];
    if (offset < 0) continue;
    for (int64_t at = offset; at < offset + access.laneBytes; at = (at / unit + 1) * unit)
      visit(lane, at, std::min(offset + access.laneBytes, (at / unit + 1) * unit));
  }
}

Heatmap bankMap(const AccessProfile& access) {
  // Lanes that move 8 or 16 bytes are served a half or a quarter of the warp at a time, and conflict only there.
  const int together = std::clamp(bankCount * bankBytes / access.laneBytes, 1, warpSize);
  std::map<std::pair<int, int>, std::set<int64_t>> words;
  forEachPiece(access, bankBytes, [&](int lane, int64_t at, int64_t) {
    words[{lane / together, WarpSample::bankOf(at)}].insert(at / bankBytes);
  });
  Heatmap map{"bank", "lane", "words in the bank", bankCount, warpSize, 1, 2, {}, countingTicks(bankCount)};
  forEachPiece(access, bankBytes, [&](int lane, int64_t at, int64_t) {
    const int bank = WarpSample::bankOf(at);
    const double ways = words[{lane / together, bank}].size();
    map.high = std::max(map.high, ways);
    map.cells.push_back({static_cast<double>(bank), 1, lane, ways,
                         fmt::format("lane {}: byte offset {}, bank {}; {}", lane, at, bank,
                                     ways > 1 ? fmt::format("{}-way bank conflict", ways) : "no bank conflict")});
  });
  return map;
}

Heatmap sectorMap(const AccessProfile& access) {
  std::map<int64_t, std::set<int64_t>> used;
  forEachPiece(access, 1, [&](int, int64_t at, int64_t) { used[WarpSample::sectorOf(at)].insert(at); });
  Heatmap map{"address and sector", "lane", "unused bytes in sector", std::max<int>(1, used.size()), warpSize, 0,
              sectorBytes};
  std::map<int64_t, int> columnOf;
  for (const auto& [sector, bytes] : used) {
    const int column = columnOf.emplace(sector, columnOf.size()).first->second;
    map.columnTicks.push_back({static_cast<double>(column), fmt::format("{} B", sector * sectorBytes)});
  }
  forEachPiece(access, sectorBytes, [&](int lane, int64_t at, int64_t end) {
    const int64_t sector = WarpSample::sectorOf(at);
    const int64_t wanted = std::ssize(used[sector]);
    map.cells.push_back({columnOf[sector] + static_cast<double>(at % sectorBytes) / sectorBytes,
                         static_cast<double>(end - at) / sectorBytes, lane, static_cast<double>(sectorBytes - wanted),
                         fmt::format("lane {}: bytes {} to {}, in sector {}, of which the warp uses {} bytes", lane, at,
                                     end - 1, sector, wanted)});
  });
  return map;
}

uint32_t colourAlong(std::span<const uint32_t> stops, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  uint32_t colour = 0;
  for (const int shift : {16, 8, 0}) {
    const double level = std::lerp(stops[below] >> shift & 0xff, stops[below + 1] >> shift & 0xff, place - below);
    colour |= static_cast<uint32_t>(std::lround(level)) << shift;
  }
  return colour;
}

} // namespace

uint32_t heatColour(double heat) {
  return colourAlong(std::array<uint32_t, 4>{0x2f74c0, 0x8a63b8, 0xd1587a, 0xf28e1c}, heat);
}

uint32_t Heatmap::colourAt(double heat) const {
  return showsWaste ? heatColour(heat) : colourAlong(std::array<uint32_t, 2>{0x6fa8e4, 0x1f5fb0}, heat);
}

double Heatmap::heatOf(const Cell& cell) const { return high > low ? (cell.value - low) / (high - low) : 0; }

Heatmap requestMap(const AccessProfile& access) {
  if (!access.sample) return {};
  Heatmap map = access.space == simt::MemorySpace::Shared ? bankMap(access) : sectorMap(access);
  map.rowTicks = countingTicks(warpSize);
  return map;
}

Heatmap touchMap(const AccessProfile& access) {
  const std::vector<int64_t>& counts = access.touches.counts;
  const int64_t bin = access.touches.binBytes;
  const int columns = std::clamp<int>(counts.size(), 1, 32);
  const int rows = std::max<int>(1, (counts.size() + columns - 1) / columns);
  Heatmap map{"the whole array '" + access.array + "'", "", "accesses per " + bytesText(bin), columns, rows};
  map.showsWaste = false;
  for (int at = 0; at < std::ssize(counts); ++at) {
    if (counts[at] == 0) continue;
    map.high = std::max<double>(map.high, counts[at]);
    map.cells.push_back({static_cast<double>(at % columns), 1, at / columns, static_cast<double>(counts[at]),
                         fmt::format("bytes {} to {}: accessed {} times", at * bin, (at + 1) * bin - 1, counts[at])});
  }
  // An array that is touched evenly stays light.
  if (!map.cells.empty()) map.low = std::ranges::min(map.cells, {}, &Cell::value).value;
  map.high = std::max(map.high, 2 * map.low);
  for (int row = 0; row < rows; row += tickEvery) map.rowTicks.push_back({row + 0.5, bytesText(bin * row * columns)});
  return map;
}

std::string_view transactionsName(const AccessProfile& access) {
  if (access.space == simt::MemorySpace::Shared) return "wavefronts";
  return access.space == simt::MemorySpace::Constant ? "addresses" : "sectors";
}

std::string costSentence(const AccessProfile& access) {
  const Counters& counters = access.counters;
  if (counters.requests == 0) return "No thread executes this access in the simulated launch.";
  const bool isShared = access.space == simt::MemorySpace::Shared;
  const double actual = counters.transactionsPerRequest();
  const double ideal = static_cast<double>(counters.idealTransactions) / counters.requests;
  const std::string_view unit = actual == 1 ? transactionName(access) : transactionsName(access);
  const std::string cost = fmt::format("{:.3g} {} per request", actual, unit);
  if (counters.transactions <= counters.idealTransactions)
    return fmt::format("{}{}, which is ideal.", isShared ? "No bank conflicts: " : "", cost);
  const std::string excess = fmt::format("{}, ideal {:.3g}.", cost, ideal);
  if (isShared)
    return fmt::format("{}-way bank conflict: {}", access.sample.value_or(WarpSample{}).conflictWays(), excess);
  if (access.space == simt::MemorySpace::Constant) return "Serialised constant access: " + excess;
  if (access.isMisaligned) return "Misaligned: " + excess + " Requests start in the middle of a sector.";
  if (access.laneStride && *access.laneStride > access.laneBytes)
    return fmt::format("Uncoalesced: {} Adjacent threads are {} apart.", excess, bytesText(*access.laneStride));
  return "Not fully coalesced: " + excess;
}

std::string bytesText(double bytes) {
  constexpr std::array units{"B", "KB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return bytes >= 100 ? fmt::format("{:.0f} {}", bytes, units[unit]) : fmt::format("{:.3g} {}", bytes, units[unit]);
}

MarginNote marginNote(const LineTraffic& traffic) {
  std::vector<std::string> parts;
  if (traffic.globalBytes > 0) parts.push_back(bytesText(traffic.globalBytes) + " of global memory traffic");
  if (traffic.sharedWavefronts > 0)
    parts.push_back(fmt::format("{} shared-memory wavefronts", traffic.sharedWavefronts));
  if (parts.empty()) parts.emplace_back("No global or shared memory traffic");
  return {traffic.sharedWavefronts > 0 && traffic.globalBytes == 0 ? brief(traffic.sharedWavefronts) + " wavefronts"
                                                                   : brief(traffic.globalBytes) + "B",
          fmt::format("{}, counted in simulation. The least efficient access on this line is {:.0f}% efficient.",
                      fmt::join(parts, " and "), 100 * traffic.efficiency),
          1 - traffic.efficiency};
}

} // namespace tilescope::heatmap
