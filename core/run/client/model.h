#pragma once

#include "core/advisor/inspection.h"

namespace tilescope::run {

/// What a run would probably measure.
struct Model {
  advisor::Prediction prediction; ///< For the original.
  std::string launch;             ///< "grid 4096, block 256, n = 1048576"
  std::optional<advisor::SpeedUp> speedUp;
};

/// For the launch that a run would time: that of `file`, or else the inspected one, enlarged if it is all inferred.
/// `program` is null for a refused kernel.
tl::expected<Model, std::string> modelRun(const advisor::Inspection& inspection, const tile::Program* program,
                                          const std::optional<sim::LaunchFile>& file, const std::stop_token& stop);

/// A line with the time, what limits it and the conversion's speed-up, and one with the launch.
std::string describeModel(const Model& model);

} // namespace tilescope::run
