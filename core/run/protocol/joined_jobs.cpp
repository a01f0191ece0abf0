#include "core/run/protocol/joined_jobs.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tilescope::run {
namespace {

Settings joined(const Settings& one, const Settings& other) {
  const bool hasBudget = one.budgetSeconds > 0 && other.budgetSeconds > 0;
  return {.isTimed = one.isTimed || other.isTimed,
          .kernelSeconds = std::max(one.kernelSeconds, other.kernelSeconds),
          .compileSeconds = std::max(one.compileSeconds, other.compileSeconds),
          .budgetSeconds = hasBudget ? one.budgetSeconds + other.budgetSeconds : 0,
          .processes = std::max(one.processes, other.processes),
          .python = one.python.empty() ? other.python : one.python};
}

} // namespace

Job joinJobs(std::vector<NamedJob> jobs) {
  if (jobs.size() == 1) return std::move(jobs.front().job);
  Job all;
  for (size_t number = 0; number < jobs.size(); ++number) {
    auto& [folder, job] = jobs[number];
    all.settings = number == 0 ? job.settings : joined(all.settings, job.settings);
    for (Kernel& kernel : job.kernels) {
      kernel.job = folder;
      const bool hasSource = kernel.source >= 0 && std::cmp_less(kernel.source, job.sources.size());
      kernel.source = hasSource ? kernel.source + static_cast<int>(all.sources.size()) : -1;
      // Python tells modules apart by their names, and every job uses the same ones.
      for (Variant& variant : kernel.variants) variant.module.name.insert(0, std::to_string(number) + "/");
      all.kernels.push_back(std::move(kernel));
    }
    std::ranges::move(job.sources, std::back_inserter(all.sources));
    if (!all.nativeBenchmark.exists()) all.nativeBenchmark = std::move(job.nativeBenchmark);
  }
  return all;
}

} // namespace tilescope::run
