#include "core/advisor/cost/ratio.h"

#include <fmt/format.h>

namespace tilescope::advisor {

std::string formatRatio(double ratio) { return fmt::format("{:.{}f}", ratio, ratio < 1 ? 2 : ratio < 10 ? 1 : 0); }

} // namespace tilescope::advisor
