#pragma once

#include "core/convert/conversion.h"

namespace tilescope::report {

/// What `analyze --json` prints. The IR texts are in it where the conversions kept them and they are asked for.
std::string analysisJson(const std::vector<Conversion>& files, bool withSimtIr, bool withTileIr);

} // namespace tilescope::report
