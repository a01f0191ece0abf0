#pragma once

#include "core/run/protocol/requests.h"

namespace tilescope::runner {

/// The child that compiles originals with NVRTC. Includes that are missing are read as empty, and declarations that do
/// not compile, such as host code, are dropped until the rest does. What it compiles is kept in the user's cache.
run::Reply answerAsCompiler(const run::Request& request);

} // namespace tilescope::runner
