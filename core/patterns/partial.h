#pragma once

#include "core/patterns/pattern.h"

namespace tilescope::patterns {

/// For the outline of a refused kernel, which is never enough for a confident match. With `isGuess`, it is of a
/// template with made-up arguments, and is not enough for any.
Recognition recognisePartial(const simt::Kernel& outline, const SourceRange& name, bool isGuess);

} // namespace tilescope::patterns
