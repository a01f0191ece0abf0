#include "core/hardware/prediction.h"

#include "core/base/dim3.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tilescope::hardware {
namespace {

// The constants are fitted to timings on an H200; benchmarks/prediction_error.py measures the error.
constexpr double launchSeconds = 4e-6;
/// The share of its data sheet's bandwidth that a GPU's memory delivers to a plain copy.
constexpr double memoryEfficiency = 0.9;
/// Limits that are close to each other do not overlap fully, so their times join as a norm of this order.
constexpr double overlap = 3;
/// The share of L2 that holds distinct data, since each half of the GPU keeps its own copy.
constexpr double usableL2 = 0.45;
/// The share of L2 that the kernel before has left to be written back.
constexpr double dirtyL2 = 0.35;
/// What L1 has even when shared memory takes all that it can.
constexpr double leastL1Bytes = 28 * 1024;
/// L2 merges a part of a sector with the rest, at the cost of this many whole ones.
constexpr double partialStore = 3;
// For each multiprocessor and cycle:
constexpr double l2Bytes = 58;
constexpr double issued = 3.5;
constexpr double slowIssued = 0.5;
constexpr double atomicsServed = 0.26;
// In cycles:
constexpr double l1Latency = 40;
constexpr double l2Latency = 210;
constexpr double memoryLatency = 540;
constexpr double instructionLatency = 2;
constexpr double slowLatency = 23;
constexpr double barrierLatency = 50;
constexpr double warpStart = 545;
constexpr double contendedAtomic = 3.6;
constexpr double sharedAtomic = 2;
constexpr double blockStart = 0.95;

double real(int64_t number) { return static_cast<double>(number); }

/// The bytes that are used again too late for a cache, of which each block has `share` bytes.
double evictedBytes(const std::array<double, Traffic::distances>& reused, double share) {
  double bytes = 0;
  for (int power = 0; power < Traffic::distances; ++power)
    if (reused[power] > 0)
      bytes += reused[power] * std::clamp((power + std::log2(sectorBytes / share) + 1) / 2, 0.0, 1.0);
  return bytes;
}

/// The bytes at addresses from data that a cache of this size has lost before another block needs them.
double scatteredMisses(const Traffic& traffic, double cacheBytes) {
  double bytes = 0;
  for (int power = 0; power < Traffic::distances; ++power)
    if (traffic.scatteredBytes[power] > 0)
      bytes += traffic.scatteredBytes[power] * std::max(0.0, 1 - cacheBytes / std::ldexp(sectorBytes, power));
  return bytes;
}

/// The cycles for which a warp waits for a batch of loads, which is as long as the slowest takes.
double waitOf(const Work& work, double fromL2, double fromMemory) {
  const Traffic& traffic = work.traffic;
  const double loaded =
      std::max(std::reduce(traffic.reloadedBytes.begin(), traffic.reloadedBytes.end(), traffic.firstBytes), 1.0);
  // The lines of a batch often miss together, so they count as fewer trials.
  const double trials = std::sqrt(std::max(traffic.lines / std::max(work.waits, 1.0), 1.0));
  const auto oddsOfAny = [&](double missed) { return 1 - std::pow(1 - std::min(missed, 1.0), trials); };
  return l1Latency + l2Latency * oddsOfAny(fromL2 / loaded) +
         memoryLatency * oddsOfAny(fromMemory / (loaded + traffic.storedBytes));
}

std::vector<Ceiling> ceilingsOf(const Work& work, const Blocks& blocks, const Gpu& gpu) {
  const Traffic& traffic = work.traffic;
  const double hertz = gpu.clockGhz * 1e9, multiprocessors = gpu.multiprocessors;
  // The multiprocessor with most blocks ends last.
  const double most = std::ceil(blocks.count / multiprocessors);
  const double busy = blocks.count / most;
  const double resident = std::min<double>(blocks.resident, most);
  const double inFlight = std::min(blocks.count, multiprocessors * resident);

  const double l1Bytes =
      leastL1Bytes + std::max(real(gpu.limits().sharedBytes) - resident * real(blocks.sharedBytes), 0.0);
  const double l2Capacity = usableL2 * real(gpu.l2Bytes);
  // Blocks that load the same data take up its room in L2 only once.
  const double l2Share = l2Capacity / inFlight * std::max(traffic.firstBytes / std::max(work.bytes, 1.0), 1.0);
  const double fromL2 = traffic.firstBytes + evictedBytes(traffic.reloadedBytes, l1Bytes / resident);
  const double toL2 = traffic.storedBytes + traffic.partialStores * partialStore * sectorBytes;
  const double fromMemory = work.bytes + evictedBytes(traffic.reloadedBytes, l2Share) +
                            evictedBytes(traffic.dirtyBytes, l2Share) + scatteredMisses(traffic, l2Capacity);
  const double waiting = work.waits * waitOf(work, fromL2, fromMemory) + work.barriers * barrierLatency +
                         work.instructions * instructionLatency + work.slowInstructions * slowLatency +
                         blocks.count * blocks.warps * warpStart;
  const double arithmetic =
      (work.doubleInstructions * 2 * warpSize / gpu.fp64Tflops + work.tensorWork / gpu.tensorTflops) / 1e12;
  const double wavefronts =
      work.wavefronts + work.sharedAtomics * sharedAtomic + std::max(traffic.lines, traffic.sectors / 4);
  const double fp32 = (work.flops - work.doubleFlops - work.tensorFlops) / gpu.fp32Tflops / 1e12;
  return {
      {"device memory", copySeconds(fromMemory, gpu)},
      {"arithmetic", std::max(arithmetic, fp32) * multiprocessors / busy},
      {"L2 cache", (fromL2 + toL2) / (l2Bytes * std::min(multiprocessors, 2 * busy) * hertz)},
      {"L1 and shared memory", wavefronts / (busy * hertz)},
      {"instruction issue", std::max(work.instructions / issued, work.slowInstructions / slowIssued) / (busy * hertz)},
      {"latency", waiting / (inFlight * blocks.warps) / hertz},
      {"atomics",
       traffic.atomics * (traffic.sharedLineOdds * contendedAtomic + 1 / (atomicsServed * multiprocessors)) / hertz},
      {"starting blocks", blocks.count * blockStart / hertz}};
}

} // namespace

double copySeconds(double bytes, const Gpu& gpu) { return bytes / (gpu.memoryGbPerSecond * 1e9 * memoryEfficiency); }

double overlappedSeconds(const std::vector<Ceiling>& ceilings) {
  double powers = 0;
  for (const Ceiling& ceiling : ceilings) powers += std::pow(ceiling.seconds, overlap);
  return std::pow(powers, 1 / overlap);
}

std::vector<double> sharesOfTime(const std::vector<Ceiling>& ceilings) {
  const double seconds = overlappedSeconds(ceilings);
  std::vector<double> shares;
  shares.reserve(ceilings.size());
  for (const Ceiling& ceiling : ceilings)
    shares.push_back(seconds > 0 ? std::pow(ceiling.seconds / seconds, overlap) : 0);
  return shares;
}

Prediction predict(const Work& work, const Blocks& blocks, const Gpu& gpu) {
  const double plainFlops = work.flops - work.doubleFlops - work.tensorFlops;
  const double peakSeconds =
      (plainFlops / gpu.fp32Tflops + work.doubleFlops / gpu.fp64Tflops + work.tensorFlops / gpu.tensorTflops) / 1e12;
  Prediction prediction{.gpu = std::string(gpu.name),
                        .ceilings = ceilingsOf(work, blocks, gpu),
                        .peakGflops = work.flops > 0 ? work.flops / peakSeconds / 1e9 : gpu.fp32Tflops * 1e3,
                        .peakGbPerSecond = gpu.memoryGbPerSecond,
                        .flopsPerByte = work.flopsPerByte()};
  const Ceiling& highest = *std::ranges::max_element(prediction.ceilings, {}, &Ceiling::seconds);
  const double writeBack = copySeconds(dirtyL2 * std::min(work.bytes, real(gpu.l2Bytes)), gpu);
  prediction.seconds = launchSeconds + writeBack + overlappedSeconds(prediction.ceilings);
  prediction.limitedBy = highest.seconds < launchSeconds ? "launch" : highest.name;
  prediction.gflops = work.flops / prediction.seconds / 1e9;
  prediction.gbPerSecond = work.bytes / prediction.seconds / 1e9;
  return prediction;
}

} // namespace tilescope::hardware
