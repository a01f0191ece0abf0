#include "core/run/client/model.h"

#include "core/advisor/profile/enlarge.h"
#include "core/advisor/profile/profiler.h"
#include "core/run/protocol/summary.h"

#include <fmt/format.h>

namespace tilescope::run {

tl::expected<Model, std::string> modelRun(const advisor::Inspection& inspection, const tile::Program* program,
                                          const std::optional<sim::LaunchFile>& file, const std::stop_token& stop) {
  sim::LaunchRequest request = inspection.request;
  if (file) request.file = *file;
  if (const auto larger = advisor::enlargedRequests(inspection.kernel, request, 1, stop); !larger.empty())
    request = larger.front();
  try {
    return advisor::launchToProfile(inspection.kernel, request, stop).map([&](const sim::LazyLaunch& launch) {
      const advisor::Profile profile = advisor::observe(inspection.kernel, launch, stop).profile;
      Model model{advisor::predict(inspection.kernel, profile, inspection.gpu), profile.launch};
      if (program == nullptr) return model;
      if (auto speedUp = advisor::predictSpeedUp(inspection.kernel, profile, *program, launch, inspection.gpu, stop))
        model.speedUp = std::move(*speedUp);
      return model;
    });
  } catch (const InternalError& error) {
    return tl::unexpected(error.what());
  }
}

std::string describeModel(const Model& model) {
  const advisor::Prediction& predicted = model.prediction;
  const std::string conversion = model.speedUp ? "; the conversion is " + model.speedUp->figure() : "";
  return fmt::format("Modelled: {} and {} GB/s on the {}, limited by {}{}\nThe time is the original kernel's, with {}",
                     advisor::formatSeconds(predicted.seconds), formatFigure(predicted.gbPerSecond), predicted.gpu,
                     predicted.limitedBy, conversion, model.launch);
}

} // namespace tilescope::run
