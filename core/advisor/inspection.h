#pragma once

#include "core/advisor/bugs/fixes.h"
#include "core/advisor/cost/speed_up.h"
#include "core/advisor/semantics/semantics.h"
#include "core/base/diagnostic.h"

#include <memory>

namespace tilescope::sim {
struct LazyLaunch;
}

namespace tilescope::advisor {

struct Model;

/// All that is known of a kernel besides its conversion, for its first block shape. Its findings are among the
/// kernel's diagnostics.
struct Inspection {
  simt::Kernel kernel; ///< The front end's.
  Gpu gpu;
  Semantics semantics;
  Resources resources;
  sim::LaunchRequest request;                    ///< What the launch was inferred from.
  std::shared_ptr<const sim::LazyLaunch> launch; ///< The one examined; null if none was found.
  std::string launchOrigin;                      ///< "from the launch file", "partly inferred" or "inferred"
  std::optional<Profile> profile;                ///< With a launch, these two are there.
  std::optional<Prediction> prediction;
  std::string whyNoProfile;
  std::optional<SpeedUp> speedUp; ///< Of a converted kernel that has a launch.
  std::string whyNoSpeedUp;       ///< If that could not be modelled.
  std::vector<ProposedFixes> proposedFixes;
  std::vector<std::vector<int64_t>> sharedShapes; ///< For each buffer, as declared; empty for any other kind.
  /// See model.h. It is there with a launch, and `speedUp` is at its sizes.
  std::shared_ptr<const Model> model;
};

} // namespace tilescope::advisor
