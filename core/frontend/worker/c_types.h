#pragma once

#include <clang/AST/ASTContext.h>

namespace tilescope::frontend {

/// OpenCL C is parsed as C++, where a comparison is a bool, `'a'` is a char, and `c ? x : y` may be narrower than an
/// int. In C they are all ints. This corrects `sizeof`, and conversions to vectors; the prelude promotes arguments.
void applyTypesOfC(clang::ASTContext& ast);

} // namespace tilescope::frontend
