#pragma once

#include "app/cli/command_line.h"

namespace tilescope::cli {

/// Runs `convert`, `check` or `analyze`.
ExitStatus runCommand(const Invocation& call);

} // namespace tilescope::cli
