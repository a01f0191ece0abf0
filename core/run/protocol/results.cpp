#include "core/run/protocol/results.h"

#include <array>

namespace tilescope::run {

std::string_view statusName(Status status) {
  constexpr std::array names{"not run", "ran",       "matches",      "not checked",   "differs", "out of bounds",
                             "faulted", "timed out", "not compiled", "out of memory", "refused"};
  return names.at(static_cast<size_t>(status));
}

KernelRun pendingRun(const Kernel& kernel) {
  KernelRun run{kernel.name, kernel.path, kernel.line, kernel.sizeName, {}, kernel.job};
  for (const Launch& launch : kernel.launches) {
    LaunchRun& added = run.launches.emplace_back(LaunchRun{launch.work});
    for (const Variant& variant : kernel.variants)
      if (!variant.label.isCandidate || run.launches.size() == 1) added.conversions.push_back({variant.label});
  }
  if (run.launches.empty()) run.launches.push_back({.original = {Status::NotRun, kernel.problem}});
  if (!kernel.refusal.empty())
    run.launches.front().conversions.push_back({{.name = "conversion"}, {Status::Refused, kernel.refusal}});
  return run;
}

Results pendingResults(const Job& job) {
  Results results;
  for (const Kernel& kernel : job.kernels) results.kernels.push_back(pendingRun(kernel));
  return results;
}

void record(Results& results, const Event& event) {
  if (event.machine) results.machine = *event.machine;
  if (event.kernel && event.place < results.kernels.size() && !event.kernel->launches.empty())
    results.kernels[event.place] = *event.kernel;
  if (event.native) results.native.push_back(*event.native);
  if (results.error.empty()) results.error = event.error;
}

} // namespace tilescope::run
