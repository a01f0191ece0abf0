#include "core/run/client/measurement.h"

#include "core/gallery/gallery.h"
#include "core/output/checksum.h"
#include "core/run/protocol/codec.h"

#include <algorithm>

namespace tilescope::run {
namespace {

const LaunchRun* modelledLaunchIn(const KernelRun& run, const KernelResult& kernel) {
  if (!kernel.inspection || !kernel.inspection->model) return nullptr;
  const auto found = std::ranges::find_if(run.launches, [&](const LaunchRun& launch) {
    return launch.work.launch == kernel.inspection->model->profile.launch && launch.original.timing;
  });
  return found == run.launches.end() ? nullptr : &*found;
}

} // namespace

std::optional<advisor::Measurement> measurementOf(const KernelRun& run, const Card& card, const KernelResult& kernel) {
  const LaunchRun* launch = modelledLaunchIn(run, kernel);
  if (launch == nullptr || launch->original.timing->median <= 0) return std::nullopt;
  advisor::Measurement measured{.card = card.name,
                                .sourceSeconds = launch->original.timing->median / 1e6,
                                .peakGbPerSecond = card.peakGbPerSecond};
  if (launch->conversions.empty() || !kernel.isConverted()) return measured;
  const Outcome& outcome = launch->conversions.front().outcome;
  if (hasRun(outcome.status) && outcome.timing && outcome.timing->median > 0)
    measured.conversionSeconds = outcome.timing->median / 1e6;
  else
    measured.conversionFault = statusName(outcome.status);
  return measured;
}

std::optional<Results> recordedRunOf(std::string_view text, const Conversion& conversion, const KernelResult& kernel) {
  const auto entries = gallery::entries();
  if (!kernel.isConverted() || !conversion.macros.defines.empty() || !conversion.macros.undefines.empty() ||
      std::ranges::find(entries, text, &gallery::Entry::source) == entries.end())
    return std::nullopt;
  const auto results = decode<Results>(gallery::recordedRun(output::checksumOf(text)));
  if (!results || results->kernels.size() != 1 || results->kernels.front().name != kernel.fullName())
    return std::nullopt;
  const LaunchRun* launch = modelledLaunchIn(results->kernels.front(), kernel);
  if (launch == nullptr || launch->conversions.empty()) return std::nullopt;
  const Label& label = launch->conversions.front().label;
  const bool isSame = label.form == kernel.outcome() &&
                      kernel.inspection->gpu.architecture == results->machine.card.architecture &&
                      label.tile == tile::formatConfiguration(kernel.shapes.front().tiling.chosen);
  return isSame ? std::optional(*results) : std::nullopt;
}

} // namespace tilescope::run
