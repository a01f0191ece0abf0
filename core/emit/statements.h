#pragma once

#include "core/base/comments.h"
#include "core/emit/layout.h"
#include "core/emit/lines.h"

namespace tilescope::emit {

/// The body of a `def`, from a finished layout. What the region yields is returned. `comments` may be null;
/// `sourceLine` is that of the definition.
void printStatements(const Layout& layout, const Comments* comments, int sourceLine, Lines& lines);

} // namespace tilescope::emit
