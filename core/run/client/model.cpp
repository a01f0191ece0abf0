#include "core/run/client/model.h"

#include "core/run/client/enlarge.h"
#include "core/run/protocol/summary.h"

#include <fmt/format.h>

namespace tilescope::run {

tl::expected<Model, std::string> modelRun(const advisor::Inspection& inspection,
                                          const std::optional<sim::LaunchFile>& file, const std::stop_token& stop) {
  sim::LaunchRequest request = inspection.request;
  if (file) request.file = *file;
  if (const auto larger = enlargedRequests(inspection.kernel, request, 1, stop); !larger.empty())
    request = larger.front();
  return advisor::profileLaunch(inspection.kernel, request, stop).map([&](const advisor::Profile& profile) {
    const advisor::Resources resources = advisor::resourcesOf(
        inspection.kernel, inspection.gpu, static_cast<int>(volume(profile.block)), profile.dynamicSharedBytes);
    return Model{advisor::predict(profile, resources, inspection.gpu), profile.launch};
  });
}

std::string describeModel(const Model& model) {
  const advisor::Prediction& predicted = model.prediction;
  const bool isLong = predicted.seconds >= 1e-3;
  return fmt::format("Modelled: {} {} and {} GB/s on the {}, limited by {}\nThis is for the original kernel, with {}",
                     formatFigure((isLong ? 1e3 : 1e6) * predicted.seconds), isLong ? "ms" : "µs",
                     formatFigure(predicted.gbPerSecond), predicted.gpu, predicted.limitedBy, model.launch);
}

} // namespace tilescope::run
