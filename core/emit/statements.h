#pragma once

#include "core/emit/layout.h"
#include "core/emit/lines.h"

namespace tilescope::emit {

/// The body of a `def`, from a finished layout. What the region yields is returned.
void printStatements(const Layout& layout, Lines& lines);

} // namespace tilescope::emit
