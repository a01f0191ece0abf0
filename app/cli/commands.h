#pragma once

#include "app/cli/command_line.h"

namespace tilescope::cli {

/// Runs any command but the window.
ExitStatus runCommand(const Invocation& call);

} // namespace tilescope::cli
