#pragma once

#include "core/simt/builder.h"

#include <functional>

// Renamings of axes. They leave the kernel to be simplified.

namespace tilescope::rewrite {

/// Throws InternalError if the kernel has no room for another axis; see `hasRoomForAxes`.
int addAxis(simt::Kernel& kernel, simt::Axis axis);
bool hasRoomForAxes(const simt::Kernel& kernel, int count);
/// Frees the places of loop axes that nothing uses.
void retireUnusedAxes(simt::Kernel& kernel);
/// Replaces each `index(axis)` by what `build` makes in its place, and retires the axis.
void retireAxis(simt::Kernel& kernel, int axis, const std::function<simt::ValueId(simt::Builder&)>& build);
/// The two have one extent, and no op involves both.
void renameAxis(simt::Kernel& kernel, int from, int to);

/// Splits a thread axis into an inner one of `width` points, which it returns, and an outer one after it.
int splitAxis(simt::Kernel& kernel, int axis, int width);
/// Replaces two axes by one that counts `outer * extent + inner`, and returns it. The inner extent is a constant, and
/// every op that names one of the two names both.
int fuseAxisPair(simt::Kernel& kernel, int outer, int inner);
/// Leaves one thread axis, in CUDA's order of threads, and returns it.
int fuseThreadAxes(simt::Kernel& kernel);

} // namespace tilescope::rewrite
