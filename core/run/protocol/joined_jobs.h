#pragma once

#include "core/run/protocol/job.h"

namespace tilescope::run {

struct NamedJob {
  std::string folder;
  Job job;
};

/// One job with the kernels of all, in order. It is timed if any of them is, has their longest limits and the sum of
/// their budgets, and uses the first Python that one names.
Job joinJobs(std::vector<NamedJob> jobs);

} // namespace tilescope::run
