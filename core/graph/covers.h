#pragma once

#include "core/sim/launch/launch.h"
#include "core/tile/ir/program.h"

namespace tilescope::graph {

/// How the tiles of one shape cover an array, in its last two dimensions. A 1-D array has one row.
struct Cover {
  std::string array;
  std::string verb; ///< "load" or "store"
  std::string tile; ///< "128x32 f16"
  std::array<int64_t, 2> extents{1, 1};
  std::array<int64_t, 2> tileExtents{1, 1};
  /// Along these dimensions one tile block visits every tile in a loop. Along the others it has one tile.
  std::array<bool, 2> isLooped{};
  std::vector<int> lines;
};

/// For each array that is loaded or stored a tile at a time, at the launch's sizes. Gathers and scatters have none.
std::vector<Cover> coversOf(const tile::Program& general, const sim::Launch& launch);

} // namespace tilescope::graph
