#include "core/advisor/cost/speed_up.h"

#include "core/advisor/cost/ratio.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::advisor {

bool SpeedUp::isLoss() const { return ratio() < lossBelow && !isTooSmall; }

std::string SpeedUp::figure() const { return formatRatio(ratio()) + " times as fast"; }

std::string SpeedUp::summary() const {
  return fmt::format("{} as the original: {} against {} on the {}, limited by {}", figure(),
                     formatSeconds(conversion.prediction.seconds), formatSeconds(original.seconds), original.gpu,
                     conversion.prediction.limitedBy);
}

std::string SpeedUp::reason() const {
  if (conversion.hindrance) return conversion.hindrance->text;
  const Ceiling& highest = *std::ranges::max_element(conversion.prediction.ceilings, {}, &Ceiling::seconds);
  const double own = std::ranges::find(original.ceilings, highest.name, &Ceiling::name)->seconds;
  if (own <= 0) return "it is limited by " + highest.name;
  return fmt::format("it is limited by {}, on which it spends {:.1f} times as long", highest.name,
                     highest.seconds / own);
}

std::string formatSeconds(double seconds, std::string_view microseconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", seconds * 1e3)
                         : fmt::format("{:.1f} {}", seconds * 1e6, microseconds);
}

tl::expected<SpeedUp, std::string> predictSpeedUp(const simt::Kernel& kernel, const Profile& profile,
                                                  const tile::Program& program, sim::LazyLaunch launch, const Gpu& gpu,
                                                  const std::stop_token& stop) {
  if (program.sequence) return tl::make_unexpected("the model does not cover a conversion into several launches");
  if (!profile.isComplete) return tl::make_unexpected("the simulation of the original ended early");
  launch.launch.sharedBytes = profile.dynamicSharedBytes;
  return predictTiles(program, launch, gpu, stop).map([&](TileCost cost) {
    const Prediction original = predict(kernel, profile, gpu);
    constexpr double briefSeconds = 20e-6;
    const bool isTooSmall = original.seconds < briefSeconds && volume(profile.grid) < gpu.multiprocessors / 2;
    return SpeedUp{
        .launch = profile.launch, .isTooSmall = isTooSmall, .original = original, .conversion = std::move(cost)};
  });
}

std::vector<Diagnostic> adviseOnSpeedUp(const SpeedUp& speedUp, const SourceRange& name) {
  if (!speedUp.isLoss()) return {};
  const auto& hindrance = speedUp.conversion.hindrance;
  return {{"W404", hindrance && hindrance->range.line > 0 ? hindrance->range : name,
           fmt::format("the conversion is modelled to take {:.1f} times as long as the original on the {}: {}",
                       1 / speedUp.ratio(), speedUp.original.gpu, speedUp.reason()),
           fmt::format("Keep this kernel in CUDA, unless tilescope run measures otherwise. The model's launch is {}.",
                       speedUp.launch)}};
}

} // namespace tilescope::advisor
