#include "core/advisor/profile/array_use.h"

#include "core/sim/launch/random.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

namespace tilescope::advisor {
namespace {

constexpr int64_t maxBins = 1024;
constexpr int64_t lineBytes = 128;
/// Of an atomic's turn, what a further lane with the same address adds.
constexpr double collidingLane = 0.3;

/// The entry of a Traffic for a number of sectors.
int powerNearest(double sectors) {
  return std::min<int>(std::bit_width(static_cast<uint64_t>(std::max(sectors, 0.0) / std::numbers::sqrt2)),
                       Traffic::distances - 1);
}

void widenFor(Touches& touches, int64_t offset) {
  std::vector<int64_t>& counts = touches.counts;
  counts.resize(maxBins);
  for (; offset >= touches.binBytes * maxBins; touches.binBytes *= 2)
    for (int64_t bin = 0; bin < maxBins; ++bin)
      counts[bin] = bin < maxBins / 2 ? counts[2 * bin] + counts[2 * bin + 1] : 0;
}

} // namespace

std::vector<SampledBlock> sampleInnerBlocks(int64_t blocks, int64_t wanted) {
  const int64_t inner = std::max<int64_t>(blocks - 2, 0);
  const int64_t drawn = std::min(inner, wanted);
  const auto edge = [&](int64_t number) { return static_cast<int64_t>(LaunchInteger{inner} * number / drawn); };
  std::vector<SampledBlock> sample;
  for (int64_t stretch = 0; stretch < drawn; ++stretch) {
    const int64_t length = edge(stretch + 1) - edge(stretch);
    const int64_t place = drawn < 8 ? length / 2 : static_cast<int64_t>(sim::randomBits(0, stretch) % length);
    sample.push_back({1 + edge(stretch) + place, static_cast<double>(length)});
  }
  return sample;
}

ArrayUse::Sector& ArrayUse::Array::sector(int64_t number) {
  if (std::exchange(lastRun, number / runSectors) != number / runSectors) last = runs[lastRun].data();
  return last[number % runSectors];
}

void ArrayUse::Array::endBlock() {
  if (blockIndirect > 0) indirect[powerNearest(static_cast<double>(highest - lowest) / sectorBytes)] += blockIndirect;
  blockIndirect = 0;
  lowest = INT64_MAX;
  highest = 0;
}

double ArrayUse::Turns::add(double turns, uint32_t block) {
  if (std::exchange(lastBlock, block) != block) ofLastBlock = 0;
  all += turns;
  ofLastBlock += turns;
  return turns * (all - ofLastBlock);
}

void ArrayUse::beginBlock(double weight) {
  ++block_;
  blockWeight_ = weight;
  clock_ = skipped_ = 0;
  for (Array& array : arrays_) array.endBlock();
}

void ArrayUse::note(const Access& access, const LaneOffsets& offsets, double weight) {
  Array& used = arrays_[access.array];
  const double readBefore = used.read;
  if (weight < std::exchange(lastWeight_, weight)) clock_ += std::exchange(skipped_, 0);
  LaneOffsets active;
  const std::span sorted(active.begin(), std::ranges::remove_copy(offsets, active.begin(), WarpSample::inactive).out);
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  int64_t previous = -lineBytes;
  for (size_t at = 0, end = 0; at < sorted.size(); previous = sorted[at], at = end) {
    const int64_t sector = sorted[at] / sectorBytes;
    while (end < sorted.size() && sorted[end] / sectorBytes == sector) ++end;
    if (access.kind != AccessKind::Atomic && sorted[at] / lineBytes != previous / lineBytes)
      traffic_.lines += weight * access.keptShare;
    if (access.kind == AccessKind::Store && (end - at) * access.laneBytes < sectorBytes)
      traffic_.partialStores += weight;
    touch(access, sector, weight);
  }
  if (access.kind == AccessKind::Atomic) noteAtomics(used, sorted, weight);
  if (!access.isIndirect || sorted.empty()) return;
  used.blockIndirect += used.read - readBefore;
  used.lowest = std::min(used.lowest, sorted.front());
  used.highest = std::max(used.highest, sorted.back());
}

void ArrayUse::touch(const Access& access, int64_t number, double weight) {
  Array& array = arrays_[access.array];
  const AccessKind kind = access.kind;
  Sector& touched = array.sector(number);
  const bool isFirst = touched.lastBlock != block_;
  const double bytes = weight * sectorBytes;
  traffic_.sectors += weight * access.keptShare;
  if (kind == AccessKind::Store) traffic_.storedBytes += bytes;
  if (kind == AccessKind::Load && isFirst) traffic_.firstBytes += bytes;
  if (kind == AccessKind::Load && !isFirst)
    traffic_.reloadedBytes[powerNearest(clock_ - touched.touchedAt)] += bytes * access.keptShare;
  // A sector that is loaded and then stored again counts twice: each pass writes back what the last one left.
  if (kind == AccessKind::Load && !isFirst && touched.isWritten != 0)
    traffic_.dirtyBytes[powerNearest(clock_ - touched.touchedAt)] += bytes;
  touched.touchedAt = static_cast<float>(clock_);
  touched.lastBlock = block_;
  if (isFirst) {
    array.perBlock += weight;
    clock_ += 1;
    skipped_ += weight / blockWeight_ - 1;
  }
  // What was written first is read back from the cache.
  if (kind != AccessKind::Store && touched.isWritten == 0 && touched.isRead == 0) {
    touched.isRead = 1;
    array.read += weight;
  }
  if (kind != AccessKind::Load && touched.isWritten == 0) {
    touched.isWritten = 1;
    array.written += weight;
  }
}

/// The lanes of one sector go together, except that those with the same address follow each other.
void ArrayUse::noteAtomics(Array& array, std::span<const int64_t> sorted, double weight) {
  for (size_t at = 0; at < sorted.size();) {
    const int64_t first = sorted[at];
    int deepest = 0;
    for (int depth = 0; at < sorted.size() && sorted[at] / sectorBytes == first / sectorBytes; ++at) {
      depth = depth > 0 && sorted[at] == sorted[at - 1] ? depth + 1 : 1;
      deepest = std::max(deepest, depth);
    }
    const double turns = weight * (1 + (deepest - 1) * collidingLane);
    pairs_ += turns_.add(turns, block_);
    pairsOnOneLine_ += array.lines[first / lineBytes].add(turns, block_);
  }
  traffic_.atomics = turns_.all;
  traffic_.sharedLineOdds = pairs_ > 0 ? pairsOnOneLine_ / pairs_ : 0;
}

void ArrayUse::conclude(ArrayProfile& array) {
  Array& used = arrays_[array.buffer];
  const int64_t sectors = (array.bytes + sectorBytes - 1) / sectorBytes;
  array.readBytes = std::min<int64_t>(std::llround(used.read), sectors) * sectorBytes;
  array.writtenBytes = std::min<int64_t>(std::llround(used.written), sectors) * sectorBytes;
  array.blockBytes = std::llround(used.perBlock) * sectorBytes;
  used.endBlock();
  const double repeated = std::max(1 - static_cast<double>(sectors) / std::max(used.read, 1.0), 0.0);
  for (int power = 0; power < Traffic::distances; ++power)
    traffic_.scatteredBytes[power] += used.indirect[power] * repeated * sectorBytes;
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
