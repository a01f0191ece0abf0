#pragma once

#include "core/tile/lower/context.h"

// A window is a view that the kernel makes, for an access whose base or bounds only the kernel knows.

namespace tilescope::tile {

/// The window that holds just the elements which the access touches along the tiled axes, and along its Advance.
ValueId makeWindow(Context& context, const simt::Op& op, const WindowAccess& access);
/// By how many tiles an access with an Advance has moved through its window since the loop began.
ValueId tilesAdvanced(Context& context, const WindowAccess& access);
/// The axes along which the window differs from tile to tile.
simt::AxisSet axesMovingWindow(const Source& source, const simt::Op& op, const WindowAccess& access);
/// What the launcher must test for the window's strides to be right and not negative.
std::vector<LaunchCondition> strideConditions(const Source& source, const WindowAccess& access);

} // namespace tilescope::tile
