#include "core/advisor/summary.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::advisor {
namespace {

/// Closer times than this are told apart neither by the model nor from one run to the next.
constexpr double leastRatio = 1.05;

double secondsOf(const Prediction& prediction, std::string_view ceiling) {
  return std::ranges::find(prediction.ceilings, ceiling, &Ceiling::name)->seconds;
}

Use useOf(double share) { return {std::min(share, 1.0), fmt::format("{:.0f}%", 100 * std::min(share, 1.0))}; }

Use rateOf(double rate, double peak, std::string_view unit, bool isMeasured) {
  const bool isLarge = rate >= 1000;
  const double shown = isLarge ? rate / 1000 : rate;
  return {std::min(rate / peak, 1.0),
          fmt::format("{:.{}f} {}{}", shown, shown >= 100 || shown == 0 ? 0 : 1, isLarge ? 'T' : 'G', unit),
          isMeasured};
}

/// A measured rate is the source's bytes or FLOPs over the measured time, as in a run's own tables.
Summary::Side sideOf(const Inspection& inspection, const Prediction& prediction, double occupancy,
                     std::optional<double> measured, const std::optional<Measurement>& run) {
  const Work& work = inspection.model->profile.work;
  const double seconds = measured.value_or(prediction.seconds);
  const Gpu* card = measured ? gpuNamed(run->card) : nullptr;
  const double peakBandwidth = measured && run->peakGbPerSecond > 0 ? run->peakGbPerSecond : prediction.peakGbPerSecond;
  const double peakGflops = prediction.peakGflops * (card ? card->fp32Tflops / inspection.gpu.fp32Tflops : 1);
  const double bytes =
      measured ? work.bytes : secondsOf(prediction, "device memory") / hardware::copySeconds(1, inspection.gpu);
  const auto busy = [&](std::string_view ceiling) {
    return useOf(secondsOf(prediction, ceiling) / prediction.seconds);
  };
  Use arithmetic = rateOf(work.flops / seconds / 1e9, peakGflops, "FLOP/s", measured.has_value());
  // A conversion may do the same arithmetic in several tensor-core passes, so its rate says less than its load.
  if (&prediction != &inspection.model->prediction)
    arithmetic.share = std::min(secondsOf(prediction, "arithmetic") / seconds, 1.0);
  return {seconds,
          measured.has_value(),
          prediction.limitedBy,
          {rateOf(bytes / seconds / 1e9, peakBandwidth, "B/s", measured.has_value()), busy("L2 cache"),
           busy("L1 and shared memory"), arithmetic, busy("instruction issue"), useOf(occupancy)}};
}

std::string limitOf(const Prediction& prediction) {
  return prediction.limitedBy == "launch" ? "the cost of the launch itself" : prediction.limitedBy;
}

void answer(Summary& summary, const Inspection& inspection, const std::optional<Measurement>& measured) {
  const auto& speedUp = inspection.speedUp;
  summary.reason = "The source is limited by " + limitOf(inspection.model->prediction);
  summary.reason += speedUp ? ", and the conversion by " + limitOf(speedUp->conversion.prediction) + "." : ".";
  if (speedUp && speedUp->original.limitedBy == speedUp->conversion.prediction.limitedBy)
    summary.reason = "The source and the conversion are both limited by " + limitOf(speedUp->original) + ".";
  if (measured && !measured->conversionFault.empty()) {
    summary.answer = "The conversion's run failed: " + measured->conversionFault;
    summary.isLoss = true;
    return;
  }
  if (!summary.conversion) {
    summary.answer = inspection.whyNoSpeedUp.empty() ? "There is no conversion to compare with"
                                                     : "The conversion's time cannot be modelled";
    if (!inspection.whyNoSpeedUp.empty()) summary.reason += " For cuTile, " + inspection.whyNoSpeedUp + ".";
    return;
  }
  if (!measured && speedUp->isTooSmall) {
    summary.answer = "This launch is too small to tell which is faster";
    summary.reason += " It leaves most of the GPU idle, so give larger sizes or a larger grid.";
    return;
  }
  const double ratio = summary.source.seconds / summary.conversion->seconds;
  summary.answer = "cuTile is " + describeRatio(ratio);
  summary.isGain = ratio >= leastRatio;
  summary.isLoss = ratio <= 1 / leastRatio;
  if (summary.isLoss && speedUp && speedUp->isLoss())
    summary.reason += " Keep this kernel in CUDA: " + speedUp->reason() + ".";
}

} // namespace

std::string describeRatio(double ratio) {
  const double factor = std::max(ratio, 1 / ratio);
  if (factor < leastRatio) return "about as fast";
  return fmt::format("{:.{}f} times as {}", factor, factor < 1.1 ? 2 : int{factor < 10}, ratio > 1 ? "fast" : "slow");
}

Summary summarise(const Inspection& inspection, const std::vector<Diagnostic>& advice,
                  const std::optional<Measurement>& measured) {
  const Model& model = *inspection.model;
  Summary summary{.basis = measured ? (measured->isRecorded ? "Recorded on " : "Measured on ") + measured->card
                                    : "Modelled on the " + model.prediction.gpu,
                  .source = sideOf(inspection, model.prediction, model.resources.occupancy.fraction,
                                   measured ? std::optional(measured->sourceSeconds) : std::nullopt, measured),
                  .lines = costliestLines(inspection, advice, Summary::mostLines)};
  // A measured time is never set against a modelled one.
  const std::optional<double> converted = measured ? measured->conversionSeconds : std::nullopt;
  if (const auto& speedUp = inspection.speedUp; speedUp && (converted || !measured))
    summary.conversion =
        sideOf(inspection, speedUp->conversion.prediction, speedUp->conversion.occupancy, converted, measured);
  else if (converted)
    summary.conversion = {*converted, true};
  answer(summary, inspection, measured);
  return summary;
}

} // namespace tilescope::advisor
