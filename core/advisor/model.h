#pragma once

#include "core/advisor/inspection.h"
#include "core/advisor/profile/profiler.h"

namespace tilescope::advisor {

/// The source kernel at the sizes at which its time is modelled. Every figure of speed is for these.
struct Model {
  enum class Sizes {
    Inferred, ///< Those of the check, since larger ones could not be found.
    Given,    ///< By a launch file or the project file, wholly or in part.
    Large,    ///< From the launch file that is meant for timing.
    Enlarged  ///< None were given, so they were chosen to fill the GPU.
  };

  Sizes sizes = Sizes::Inferred;
  sim::LaunchRequest request;
  std::shared_ptr<const sim::LazyLaunch> launch;
  Profile profile;
  std::vector<LineWork> lines;
  Resources resources;
  Prediction prediction;
};

/// Where the sizes came from, as a sentence.
std::string_view describeSizes(Model::Sizes sizes);

/// `seen` is of the launch, which is of the request.
std::shared_ptr<const Model> modelOf(const Inspection& inspection, Model::Sizes sizes, sim::LaunchRequest request,
                                     std::shared_ptr<const sim::LazyLaunch> launch, const Observation& seen);

/// Sets the inspection's speed-up, or the reason for none, at the sizes of its model.
void modelConversion(Inspection& inspection, const tile::Program& program, const std::stop_token& stop);

/// The inspection with the model and the speed-up of another launch. `program` is null for a refused kernel.
tl::expected<Inspection, std::string> remodelled(Inspection inspection, const tile::Program* program,
                                                 const sim::LaunchFile& file, const std::stop_token& stop);

} // namespace tilescope::advisor
