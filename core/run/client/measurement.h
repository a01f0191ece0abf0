#pragma once

#include "core/advisor/summary.h"
#include "core/convert/conversion.h"
#include "core/run/protocol/results.h"

namespace tilescope::run {

/// What a run measured at the sizes of the kernel's model. Nothing if the original was not timed at those.
std::optional<advisor::Measurement> measurementOf(const KernelRun& run, const Card& card, const KernelResult& kernel);

/// The run that ships with tilescope for a gallery kernel. Nothing unless the text, the form, the tile and the sizes
/// are those that were recorded, and no macro is set.
std::optional<Results> recordedRunOf(std::string_view text, const Conversion& conversion, const KernelResult& kernel);

} // namespace tilescope::run
