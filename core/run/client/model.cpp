#include "core/run/client/model.h"

#include "core/run/protocol/summary.h"

#include <fmt/format.h>

namespace tilescope::run {

std::string describeModel(const advisor::Inspection& inspection) {
  const advisor::Prediction& predicted = inspection.model->prediction;
  const std::string conversion = inspection.speedUp ? "; the conversion is " + inspection.speedUp->figure() : "";
  return fmt::format("With {}, the original is modelled at {} and {} GB/s on the {}, limited by {}{}",
                     inspection.model->profile.launch, advisor::formatSeconds(predicted.seconds),
                     formatFigure(predicted.gbPerSecond), predicted.gpu, predicted.limitedBy, conversion);
}

} // namespace tilescope::run
