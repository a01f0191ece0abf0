#pragma once

#include "core/emit/statement.h"

namespace tilescope::emit {

/// Gives each of the source's comments to the first of the statements that stand for its code, if any do. An index or
/// a mask that is computed long before does not count, and the comments of one function keep their order if they can.
/// `sourceLine` is in the head of the function that the statements stand for.
void placeRemarks(Statements& statements, const Comments& comments, int sourceLine);

} // namespace tilescope::emit
