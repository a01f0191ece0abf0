#pragma once

#include "core/sim/tile/tile_simulator.h"

namespace tilescope::sim::tiles {

/// What the tile kernel gets for one of its arguments: a scalar's bits, or a window on memory.
struct BoundArgument {
  uint64_t bits = 0;
  uint8_t* data = nullptr;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  std::vector<uint8_t> owned; ///< Scratch, or a symbol's initialiser.
};

struct BoundLaunch {
  Dim3 grid{0, 0, 0}; ///< Of tile blocks; zero if nothing is launched.
  std::vector<BoundArgument> arguments;
};

/// Does what the emitted launcher does before `ct.launch`. Throws TileFailure.
BoundLaunch bindArguments(const tile::Program& program, Launch& launch);
/// What the launcher computes for one of the program's sizes.
LaunchInteger launchValue(const tile::Program& program, Launch launch, const LaunchExpr& size);

/// The program that the launcher would run, with the tile extents that it would choose.
tile::Program programFor(const tile::Program& program, Launch& launch);

} // namespace tilescope::sim::tiles
