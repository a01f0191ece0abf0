#pragma once

#include "core/frontend/frontend.h"

namespace tilescope::frontend {

/// Runs Clang on the request, in this process, and translates every kernel.
ParsedFile parse(const ParseRequest& request, std::string_view precompiledPrelude);

} // namespace tilescope::frontend
