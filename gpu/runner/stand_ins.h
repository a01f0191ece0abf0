#pragma once

#include "core/run/protocol/job.h"

namespace tilescope::runner {

/// NVRTC has no host compiler's headers. The first of these has the parts of them that `code` may use on the device.
/// The others stand in for those of the toolkit's headers that are for the host.
std::vector<run::File> standInHeaders(std::string_view code);

} // namespace tilescope::runner
