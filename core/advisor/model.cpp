#include "core/advisor/model.h"

#include "core/advisor/profile/enlarge.h"
#include "core/advisor/profile/given_sizes.h"

namespace tilescope::advisor {

std::string_view describeSizes(Model::Sizes sizes) {
  constexpr std::array<std::string_view, 4> sentences{
      "These sizes were inferred for the check.", "These sizes were given, and any that were left out are inferred.",
      "These sizes are from the launch file for timing.", "No sizes were given, so these were chosen to fill the GPU."};
  return sentences.at(static_cast<size_t>(sizes));
}

std::shared_ptr<const Model> modelOf(const Inspection& inspection, Model::Sizes sizes, sim::LaunchRequest request,
                                     std::shared_ptr<const sim::LazyLaunch> launch, const Observation& seen) {
  const Profile& profile = seen.profile;
  const Resources resources = resourcesOf(inspection.kernel, inspection.gpu, static_cast<int>(volume(profile.block)),
                                          profile.dynamicSharedBytes);
  return std::make_shared<Model>(Model{sizes, std::move(request), std::move(launch), profile, seen.lines, resources,
                                       predict(profile, resources, inspection.gpu)});
}

void modelConversion(Inspection& inspection, const tile::Program& program, const std::stop_token& stop) {
  const Model& model = *inspection.model;
  auto speedUp = predictSpeedUp(inspection.kernel, model.profile, program, *model.launch, inspection.gpu, stop);
  if (speedUp) speedUp->isEnlarged = model.sizes >= Model::Sizes::Large;
  inspection.whyNoSpeedUp = speedUp ? "" : speedUp.error();
  inspection.speedUp = speedUp ? std::optional(std::move(*speedUp)) : std::nullopt;
}

tl::expected<Inspection, std::string> remodelled(Inspection inspection, const tile::Program* program,
                                                 const sim::LaunchFile& file, const std::stop_token& stop) try {
  const simt::Kernel& kernel = inspection.kernel;
  sim::LaunchRequest request = withHostGrid(kernel, {inspection.request.block, file, inspection.request.hints});
  const auto enlarged = enlargedRequests(kernel, request, 1, stop, quickSteps);
  request = enlarged.empty() ? completeLargeSizes(kernel, request, stop).value_or(request) : enlarged.front();
  auto launch = launchToProfile(kernel, request, stop);
  if (!launch) return tl::unexpected(launch.error());
  const Observation seen = observe(kernel, *launch, stop);
  inspection.model = modelOf(inspection, enlarged.empty() ? Model::Sizes::Given : Model::Sizes::Enlarged,
                             std::move(request), std::make_shared<sim::LazyLaunch>(std::move(*launch)), seen);
  inspection.speedUp.reset();
  inspection.whyNoSpeedUp.clear();
  if (program != nullptr) modelConversion(inspection, *program, stop);
  return inspection;
} catch (const InternalError& error) {
  return tl::unexpected(error.what());
}

} // namespace tilescope::advisor
