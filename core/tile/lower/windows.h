#pragma once

#include "core/tile/lower/context.h"

// A window is a view that the kernel makes, for an access whose base or bounds only the kernel knows.

namespace tilescope::tile {

/// The window that holds just the elements which the access touches along the tiled axes.
ValueId makeWindow(Context& context, const simt::Op& op, const WindowAccess& access);
/// The axes along which that window differs from tile to tile.
simt::AxisSet axesMovingWindow(const Source& source, const simt::Op& op, const WindowAccess& access);
/// What the launcher must test for the window's strides to be right and not negative.
std::vector<LaunchCondition> strideConditions(const Source& source, const WindowAccess& access);

} // namespace tilescope::tile
