#pragma once

#include "core/base/dim3.h"

#include <string>
#include <tl/expected.hpp>

namespace tilescope {

/// "256", "16x16" or "8x8x4".
std::string formatShape(const Dim3& shape);
/// Why CUDA would not launch a block of this shape; empty if it would.
std::string blockFault(const Dim3& shape);

/// Reads extents with `x` or `,` between them.
tl::expected<Dim3, std::string> parseBlockShape(std::string_view text);

} // namespace tilescope
