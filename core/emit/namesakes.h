#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::emit {

/// Lifting makes several values of one variable, which could then differ only by a number. This tells them apart: the
/// terms of `sum` are `partial_sum`, and the loop that computes `i` counts in `i_step`.
void tellNamesakesApart(tile::Body& body);

} // namespace tilescope::emit
