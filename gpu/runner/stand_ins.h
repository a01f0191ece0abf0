#pragma once

#include "core/run/protocol/job.h"

namespace tilescope::runner {

/// NVRTC has no host compiler's headers. The first of these has what nvcc declares unasked, and the others stand in
/// for the standard headers that device code uses.
std::vector<run::File> standInHeaders();

} // namespace tilescope::runner
