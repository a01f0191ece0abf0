#pragma once

#include "app/cli/command_line.h"

namespace tilescope::cli {

ExitStatus runOnGpu(const Invocation& call);
ExitStatus doctor(const Invocation& call);

} // namespace tilescope::cli
