#include "core/advisor/profile/request.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

constexpr int64_t inactive = WarpSample::inactive;

/// The offsets of some active lanes, ascending and each once.
struct Distinct {
  Distinct(const LaneOffsets& offsets, int first, int end) {
    for (int lane = first; lane < end; ++lane)
      if (offsets[lane] != inactive) sorted[lanes++] = offsets[lane];
    const auto last = sorted.begin() + lanes;
    if (!std::is_sorted(sorted.begin(), last)) std::sort(sorted.begin(), last);
    count = static_cast<int>(std::unique(sorted.begin(), last) - sorted.begin());
  }

  /// Visits each aligned piece of `unit` bytes in which a lane starts, by its number.
  template <class Visit>
  void forUnits(int unit, Visit visit) const {
    for (int at = 0; at < count; ++at)
      if (at == 0 || sorted[at] / unit != sorted[at - 1] / unit) visit(sorted[at] / unit);
  }

  LaneOffsets sorted{};
  int lanes = 0;
  int count = 0;
};

bool pairsAgree(const LaneOffsets& offsets, int distance) {
  for (int lane = 0; lane < warpSize; ++lane) {
    const int64_t other = offsets[lane ^ distance];
    if (offsets[lane] != inactive && other != inactive && other != offsets[lane]) return false;
  }
  return true;
}

/// The banks serve 128 bytes at a time, so a wide access goes in phases of 16 or 8 lanes.
int lanesInPhase(AccessKind kind, int laneBytes, const LaneOffsets& offsets) {
  if (laneBytes <= bankBytes) return warpSize;
  const bool sharesInPairs = kind == AccessKind::Load && (pairsAgree(offsets, 1) || pairsAgree(offsets, 2));
  return bankCount * bankBytes / laneBytes * (sharesInPairs ? 2 : 1);
}

void countWavefronts(Counters& cost, AccessKind kind, int laneBytes, const LaneOffsets& offsets) {
  const int phase = lanesInPhase(kind, laneBytes, offsets);
  const int unit = std::max(laneBytes, bankBytes);
  for (int first = 0; first < warpSize; first += phase) {
    std::array<int, bankCount> depths{};
    int deepest = 0;
    Distinct(offsets, first, first + phase).forUnits(unit, [&](int64_t number) {
      deepest = std::max(deepest, ++depths[WarpSample::bankOf(number * unit)]);
    });
    cost.transactions += deepest;
    cost.idealTransactions += deepest > 0 ? 1 : 0;
  }
}

} // namespace

Counters costOf(simt::MemorySpace space, AccessKind kind, int laneBytes, const LaneOffsets& offsets) {
  const Distinct distinct(offsets, 0, warpSize);
  if (distinct.lanes == 0) return {};
  Counters cost{.requests = 1, .lanes = distinct.lanes, .bytes = int64_t{distinct.count} * laneBytes};
  if (space == simt::MemorySpace::Shared) {
    countWavefronts(cost, kind, laneBytes, offsets);
  } else if (space == simt::MemorySpace::Constant) {
    cost.transactions = distinct.count;
    cost.idealTransactions = 1;
  } else {
    distinct.forUnits(sectorBytes, [&](int64_t) { ++cost.transactions; });
    cost.idealTransactions = (cost.bytes + sectorBytes - 1) / sectorBytes;
  }
  return cost;
}

std::optional<int64_t> strideOf(const LaneOffsets& offsets) {
  std::optional<int64_t> stride;
  int previous = -1;
  for (int lane = 0; lane < warpSize; ++lane) {
    if (offsets[lane] == inactive) continue;
    if (previous >= 0) {
      const int64_t distance = offsets[lane] - offsets[previous];
      if (!stride) stride = distance / (lane - previous);
      if (distance != *stride * (lane - previous)) return std::nullopt;
    }
    previous = lane;
  }
  return stride;
}

} // namespace tilescope::advisor
