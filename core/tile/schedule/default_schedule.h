#pragma once

#include "core/tile/schedule/schedule.h"

namespace tilescope::tile {

// Elements in a tile, as measured on an H100 or H200.
constexpr int64_t streamingTile = 1024;
constexpr int64_t reducingTile = 4096;
constexpr int64_t raggedTile = 128; ///< Its lanes all wait for the longest loop.
constexpr int64_t busyTile = 256;   ///< With a loop or many accesses for each lane.
/// Left to itself, cuTile's compiler spends so many registers on a loop or on many gathers that few blocks are
/// resident.
constexpr int leanOccupancy = 4;
constexpr int fp16RowOccupancy = 6;
constexpr int busyOccupancy = 8;
constexpr int64_t rowChunk = 2048;
constexpr int64_t longestWholeRow = 8192;

/// The tile that measurement favours for what the kernel does along each axis.
Schedule defaultSchedule(const simt::Kernel& kernel, Tf32 tf32);

} // namespace tilescope::tile
