#pragma once

#include "core/run/client/target.h"

namespace tilescope::run {

/// Asks the target what it has, and runs a tiny kernel there. The last parts of the machine are that kernel's two
/// sides, and Graphviz on this machine.
Results examine(const Target& target, const Settings& settings, const std::stop_token& stop = {});

} // namespace tilescope::run
