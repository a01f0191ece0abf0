#include "core/run/protocol/figures.h"

#include <algorithm>

namespace tilescope::run {
namespace {

/// A smaller gain does not repeat from run to run.
constexpr double leastGain = 1.02;

std::optional<double> perNanosecond(double amount, const Outcome& outcome) {
  if (amount <= 0 || !outcome.timing || outcome.timing->median <= 0) return std::nullopt;
  return amount / outcome.timing->median / 1e3;
}

} // namespace

std::optional<double> speedUp(const LaunchRun& launch, const Outcome& conversion) {
  if (!launch.original.timing || !conversion.timing || conversion.timing->median <= 0) return std::nullopt;
  return launch.original.timing->median / conversion.timing->median;
}

std::optional<double> gbPerSecond(const Workload& work, const Outcome& outcome) {
  return perNanosecond(work.bytes, outcome);
}

std::optional<double> gflops(const Workload& work, const Outcome& outcome) {
  return perNanosecond(work.flops, outcome);
}

bool wasTuned(const KernelRun& kernel) {
  return std::ranges::any_of(kernel.launches.front().conversions,
                             [](const VariantRun& run) { return run.label.isCandidate && run.outcome.timing; });
}

std::optional<Winner> winnerOf(const KernelRun& kernel) {
  const std::vector<VariantRun>& runs = kernel.launches.front().conversions;
  if (runs.empty() || !runs.front().outcome.timing) return std::nullopt;
  const Timing usual = *runs.front().outcome.timing;
  std::optional<Winner> best;
  for (const auto& [label, outcome] : runs) {
    if (!label.isCandidate || outcome.status != Status::Matches || !outcome.timing) continue;
    const double time = outcome.timing->median;
    if (time > 0 && time < usual.least && usual.median / time >= leastGain && (!best || time < best->microseconds))
      best = {label.tile, runs.front().label.tile, usual.median / time, time};
  }
  return best;
}

Status verdictOf(const KernelRun& kernel) {
  Status worst = Status::NotRun;
  for (const LaunchRun& launch : kernel.launches) {
    if (isFailure(launch.original.status)) return launch.original.status;
    for (const auto& [label, outcome] : launch.conversions) {
      const bool isWrong = outcome.status == Status::Differs || outcome.status == Status::OutOfBounds;
      if (label.isCandidate && !isWrong) continue;
      if (isFailure(outcome.status)) return outcome.status;
      worst = std::max(worst, outcome.status);
    }
  }
  return worst;
}

bool hasStarted(const Results& results) {
  const auto wasLaunched = [](const Outcome& outcome) {
    return outcome.status != Status::NotRun && outcome.status < Status::NotCompiled;
  };
  for (const KernelRun& kernel : results.kernels)
    for (const LaunchRun& launch : kernel.launches)
      if (wasLaunched(launch.original) || std::ranges::any_of(launch.conversions, wasLaunched, &VariantRun::outcome))
        return true;
  return !results.native.empty();
}

bool hasPassed(const Results& results) {
  return results.error.empty() && std::ranges::all_of(results.native, &NativeRun::correct) &&
         std::ranges::all_of(results.kernels, [](const KernelRun& kernel) { return hasRun(verdictOf(kernel)); });
}

} // namespace tilescope::run
