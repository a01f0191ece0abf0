#include "core/report/page.h"
#include "core/run/protocol/summary.h"

#include <algorithm>

namespace tilescope::report {
namespace {

using namespace run;

std::string figure(std::optional<double> value) { return value ? formatFigure(*value) : ""; }

double timeOf(const Outcome& outcome) { return outcome.timing ? outcome.timing->median : 0; }

/// One side of a launch. Its bar is its time as a share of `longest`.
Data sideOf(const std::string& name, const LaunchRun& launch, const Outcome& outcome, double longest) {
  const bool isOriginal = &outcome == &launch.original;
  const double time = timeOf(outcome);
  const double spread = time > 0 ? (outcome.timing->most - outcome.timing->least) / 2 / time : 0;
  return record({{"side", name},
                 {"status", statusName(outcome.status)},
                 {"tone", toneOf(statusName(outcome.status))},
                 {"says", outcome.status == Status::Matches || outcome.status == Status::Ran ? "" : outcome.detail},
                 {"time", time > 0 ? fmt::format("{} ± {:.0f}%", formatFigure(time), 100 * spread) : ""},
                 {"share", time > 0 ? fmt::format("{:.0f}%", 100 * time / longest) : ""},
                 {"bar", isOriginal ? "open" : "good"},
                 {"speedUp", isOriginal ? "" : figure(speedUp(launch, outcome))},
                 {"gbPerSecond", figure(gbPerSecond(launch.work, outcome))},
                 {"gflops", figure(gflops(launch.work, outcome))}});
}

Data launchOf(const KernelRun& kernel, const LaunchRun& launch) {
  // Of the tiles that tuning tried, only the fastest and those that failed are shown.
  const auto winner = winnerOf(kernel);
  std::vector<const VariantRun*> shown;
  double longest = timeOf(launch.original);
  for (const VariantRun& each : launch.conversions) {
    if (each.label.isCandidate && !isFailure(each.outcome.status) && !(winner && winner->tile == each.label.tile))
      continue;
    shown.push_back(&each);
    longest = std::max(longest, timeOf(each.outcome));
  }
  std::vector<Data> sides{sideOf("original", launch, launch.original, longest)};
  for (const VariantRun* each : shown) {
    const std::string form = each->label.isCandidate ? "tuned " + each->label.tile : each->label.form;
    sides.push_back(sideOf(form.empty() ? "conversion" : form, launch, each->outcome, longest));
  }
  return record({{"kernel", kernel.name},
                 {"path", kernel.path},
                 {"launch", launch.work.launch},
                 {"sides", rowsOf(sides, std::identity())}});
}

Data nativeOf(const NativeRun& native) {
  return record({{"kernel", native.kernel},
                 {"workload", native.workload},
                 {"status", native.correct ? "correct" : "wrong"},
                 {"tone", native.correct ? "good" : "bad"},
                 {"time", formatFigure(native.microseconds)},
                 {"throughput", formatFigure(native.throughput) + " " + native.unit},
                 {"floor", formatFigure(native.floor) + " " + native.unit}});
}

} // namespace

Data runPage(const Results& results) {
  const Machine& machine = results.machine;
  std::vector<std::string> parts;
  for (const Part& part : machine.parts)
    if (!part.problem.empty())
      parts.push_back(part.name + " is missing: " + part.problem);
    else if (part.name != "GPU")
      parts.push_back(part.name + " " + part.version);
  std::vector<Data> launches;
  for (const KernelRun& kernel : results.kernels)
    for (const LaunchRun& launch : kernel.launches) launches.push_back(launchOf(kernel, launch));
  return record({{"card", machine.card.name.empty() ? "" : describeCard(machine.card)},
                 {"date", machine.date},
                 {"parts", fmt::format("{}", fmt::join(parts, ", "))},
                 {"error", results.error},
                 {"launches", rowsOf(launches, std::identity())},
                 {"native", rowsOf(results.native, nativeOf)}});
}

} // namespace tilescope::report
