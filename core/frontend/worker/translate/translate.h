#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/source_map.h"

namespace tilescope::frontend {

/// Sees each function before it is inlined, and throws a Refusal if Clang's errors have touched it.
using Inspector = std::function<void(const clang::FunctionDecl&, const Origin& call)>;

/// Fills in the `kernel` and `sharedShapes` of a source kernel that has its name and range. Throws Refusal.
void translateKernel(const clang::FunctionDecl& function, SourceMap& sources, const Inspector& inspect,
                     SourceKernel& into);

} // namespace tilescope::frontend
