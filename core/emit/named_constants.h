#pragma once

#include "core/base/source_notes.h"
#include "core/emit/layout.h"
#include "core/emit/lines.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// Gives each use of a number that the source has a name for a `const` of its own, which is called `NAME` or `-NAME`.
/// No other `const` keeps a name.
void nameConstants(tile::Body& body, const std::vector<NamedConstant>& constants);

/// Fills in `constantNames`, and prints an assignment for each name.
void declareConstants(Layout& layout, Names& names, Lines& lines);

} // namespace tilescope::emit
