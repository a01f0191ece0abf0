#include "core/advisor/cost/ratio.h"

#include <fmt/format.h>

namespace tilescope::advisor {

std::string formatRatio(double ratio) {
  if (ratio < 0.01) return fmt::format("{:.1g}", ratio);
  return fmt::format("{:.{}f}", ratio, ratio < 0.995 ? 2 : ratio < 10 ? 1 : 0);
}

} // namespace tilescope::advisor
