#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/parse_log.h"

namespace tilescope::frontend {

/// Finds every kernel of a finished parse, and translates or refuses it.
ParsedFile collectKernels(clang::ASTContext& ast, const ParseLog& log, const ParseRequest& request);

} // namespace tilescope::frontend
