#pragma once

#include <string>

namespace tilescope::advisor {

/// A modelled speed-up below this is a loss by more than the model's usual error.
constexpr double lossBelow = 0.8;

/// "0.35", "1.8", "12"
std::string formatRatio(double ratio);

} // namespace tilescope::advisor
