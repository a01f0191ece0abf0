#pragma once

#include "core/emit/layout.h"

namespace tilescope::emit {

/// For each value: its name in the source, or else one that says what it is or what it is for, such as `out_index`,
/// `exp_x` or `row_below_height`. The layout has its arguments' names and its inlining.
std::vector<std::string> describeValues(const Layout& layout);

} // namespace tilescope::emit
