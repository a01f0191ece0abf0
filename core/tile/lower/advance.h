#pragma once

#include "core/tile/lower/affine_access.h"

namespace tilescope::tile {

/// How the `for` that a load stands directly in moves it, if one window can serve all the iterations.
std::optional<Advance> advanceOf(const Source& source, const simt::Op& loop, const simt::Op& load,
                                 const WindowAccess& access);

} // namespace tilescope::tile
