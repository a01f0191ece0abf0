#include "core/advisor/profile/prediction.h"

#include <algorithm>
#include <cmath>

namespace tilescope::advisor {
namespace {

constexpr double launchSeconds = 4e-6;
/// The share of its data sheet's bandwidth that a GPU's memory delivers to a plain copy.
constexpr double memoryEfficiency = 0.9;
/// Limits that are close to each other do not overlap fully, so their times join as a norm of this order.
constexpr double overlap = 4;
// For each multiprocessor and cycle:
constexpr double l2Bytes = 21;
constexpr double issued = 4;
constexpr double slowIssued = 0.5;
// In cycles:
constexpr double l1Latency = 40;
constexpr double l2Latency = 260;
constexpr double memoryLatency = 600;
constexpr double barrierLatency = 80;
constexpr double warpStart = 400;
constexpr double atomicTurn = 3;
constexpr double blockStart = 1.2;

double real(int64_t number) { return static_cast<double>(number); }

} // namespace

Prediction predict(const Profile& profile, const Resources& resources, const Gpu& gpu) {
  const Work& work = profile.work;
  const double blocks = std::max(real(volume(profile.grid)), 1.0);
  const double hertz = gpu.clockGhz * 1e9;
  // The multiprocessor with most blocks ends last.
  const double busy = blocks / std::ceil(blocks / gpu.multiprocessors);
  const double share = busy / gpu.multiprocessors;
  const double warps = std::ceil(real(volume(profile.block)) / warpSize);
  const double resident = warps * std::min(blocks, real(gpu.multiprocessors) * std::max(resources.occupancy.blocks, 1));

  double l2 = 0;
  double wavefronts = 0;
  double requested = 0;
  for (const ArrayProfile& array : profile.arrays) l2 += real(array.blockBytes);
  for (const AccessProfile& access : profile.accesses) {
    const Counters& counters = access.counters;
    if (access.space == simt::MemorySpace::Global) requested += real(counters.transactions) * sectorBytes;
    if (access.space == simt::MemorySpace::Shared) wavefronts += real(counters.transactions);
    if (access.space == simt::MemorySpace::Global)
      wavefronts += std::max(real(counters.requests), real(counters.transactions) / 4);
  }
  const auto missed = [&](double bytes) { return std::min(1.0, bytes / std::max(requested, 1.0)); };
  const double wait = l1Latency + l2Latency * missed(l2) + memoryLatency * missed(work.bytes);
  const double waiting = work.waits * wait + work.barriers * barrierLatency + blocks * warps * warpStart;
  const double plainFlops = work.flops - work.doubleFlops - work.tensorFlops;
  const double arithmetic =
      (plainFlops / gpu.fp32Tflops + work.doubleFlops / gpu.fp64Tflops + work.tensorFlops / gpu.tensorTflops) / 1e12;

  Prediction prediction{
      .gpu = std::string(gpu.name), .peakGbPerSecond = gpu.memoryGbPerSecond, .flopsPerByte = work.flopsPerByte()};
  prediction.peakGflops = work.flops > 0 ? work.flops / arithmetic / 1e9 : gpu.fp32Tflops * 1e3;
  prediction.ceilings = {
      {"device memory", work.bytes / (gpu.memoryGbPerSecond * 1e9 * memoryEfficiency)},
      {"arithmetic", arithmetic / share},
      {"L2 cache", l2 / (l2Bytes * gpu.multiprocessors * hertz)},
      {"L1 and shared memory", wavefronts / (busy * hertz)},
      {"instruction issue", std::max(work.instructions / issued, work.slowInstructions / slowIssued) / (busy * hertz)},
      {"latency", waiting / resident / hertz},
      {"atomics", work.hottestAtomics * atomicTurn / hertz},
      {"starting blocks", blocks * blockStart / hertz}};
  const Ceiling& highest = *std::ranges::max_element(prediction.ceilings, {}, &Ceiling::seconds);
  double powers = 0;
  for (const Ceiling& ceiling : prediction.ceilings) powers += std::pow(ceiling.seconds, overlap);
  prediction.seconds = launchSeconds + std::pow(powers, 1 / overlap);
  prediction.limitedBy = highest.seconds < launchSeconds ? "launch" : highest.name;
  prediction.gflops = work.flops / prediction.seconds / 1e9;
  prediction.gbPerSecond = work.bytes / prediction.seconds / 1e9;
  return prediction;
}

} // namespace tilescope::advisor
