#pragma once

#include "core/advisor/inspection.h"

namespace tilescope::run {

/// What a run would probably measure for the original.
struct Model {
  advisor::Prediction prediction;
  std::string launch; ///< "grid 4096, block 256, n = 1048576"
};

/// For the launch that a run would time: that of `file`, or else the inspected one, enlarged if it is all inferred.
tl::expected<Model, std::string> modelRun(const advisor::Inspection& inspection,
                                          const std::optional<sim::LaunchFile>& file, const std::stop_token& stop);

/// A line with the time and what limits it, and one with the launch.
std::string describeModel(const Model& model);

} // namespace tilescope::run
