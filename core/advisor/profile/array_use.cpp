#include "core/advisor/profile/array_use.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tilescope::advisor {
namespace {

constexpr int64_t maxBins = 1024;

void widenFor(Touches& touches, int64_t offset) {
  std::vector<int64_t>& counts = touches.counts;
  counts.resize(maxBins);
  for (; offset >= touches.binBytes * maxBins; touches.binBytes *= 2)
    for (int64_t bin = 0; bin < maxBins; ++bin)
      counts[bin] = bin < maxBins / 2 ? counts[2 * bin] + counts[2 * bin + 1] : 0;
}

} // namespace

ArrayUse::Sector& ArrayUse::sector(int64_t number) {
  if (std::exchange(lastRun_, number / runSectors) != number / runSectors) last_ = runs_[lastRun_].data();
  return last_[number % runSectors];
}

void ArrayUse::note(AccessKind kind, const LaneOffsets& offsets, uint32_t block, double weight) {
  int64_t previous = -1;
  for (const int64_t offset : offsets) {
    if (offset == WarpSample::inactive) continue;
    const int64_t number = WarpSample::sectorOf(offset);
    const bool isRepeat = std::exchange(previous, number) == number;
    if (isRepeat && kind != AccessKind::Atomic) continue;
    Sector& touched = sector(number);
    if (std::exchange(touched.lastBlock, block) != block) perBlock_ += weight;
    // What was written first is read back from the cache.
    if (kind != AccessKind::Store && !touched.isWritten && !std::exchange(touched.isRead, true)) read_ += weight;
    if (kind != AccessKind::Load && !std::exchange(touched.isWritten, true)) written_ += weight;
    if (kind == AccessKind::Atomic && !isRepeat)
      hottest_ = std::max<double>(hottest_, touched.atomics += static_cast<float>(weight));
  }
}

void ArrayUse::conclude(ArrayProfile& array) const {
  const int64_t sectors = (array.bytes + sectorBytes - 1) / sectorBytes;
  array.readBytes = std::min<int64_t>(std::llround(read_), sectors) * sectorBytes;
  array.writtenBytes = std::min<int64_t>(std::llround(written_), sectors) * sectorBytes;
  array.blockBytes = std::llround(perBlock_) * sectorBytes;
}

void addTouches(Touches& touches, const LaneOffsets& offsets) {
  widenFor(touches, std::ranges::max(offsets));
  const int shift = std::countr_zero(static_cast<uint64_t>(touches.binBytes));
  for (const int64_t offset : offsets)
    if (offset != WarpSample::inactive) ++touches.counts[offset >> shift];
}

void fitTouches(Touches& touches, int64_t bytes) {
  widenFor(touches, bytes - 1);
  touches.counts.resize((bytes + touches.binBytes - 1) / touches.binBytes);
}

} // namespace tilescope::advisor
