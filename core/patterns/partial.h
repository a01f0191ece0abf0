#pragma once

#include "core/patterns/pattern.h"

namespace tilescope::patterns {

/// For the outline of a refused kernel, which is never enough for a confident match.
Recognition recognisePartial(const simt::Kernel& outline, const SourceRange& name);

} // namespace tilescope::patterns
