#pragma once

#include "core/simt/kernel.h"

namespace tilescope::tile {

/// Where one axis of the SIMT kernel goes.
struct Placement {
  enum class Rest {
    None, ///< The tile holds the whole axis.
    Grid,
    Loop
  };

  int axis = 0;
  int64_t tile = 0; ///< The extent of its dimension of the tile, a power of two; 0 if it has none.
  Rest rest = Rest::None;
  std::string constant; ///< The name of the `ct.Constant` that holds `tile`, if one does.
};

struct Schedule {
  std::vector<Placement> placements; ///< In the order of the tile's dimensions. An axis left out runs once.
  /// The tile holds one source block, and is accessed as its threads access memory.
  bool mirrorsBlock = false;
  /// TMA pays round a product on tensor cores, and is several times slower on small streaming tiles.
  bool allowsTma = false;
  std::optional<int> occupancy;
};

/// Blocks to the grid, threads to the tile. The kernel has one thread axis.
Schedule faithfulSchedule(const simt::Kernel& kernel);

/// For a kernel without shared memory and shuffles. `extents` replace the default sizes of the free dimensions.
/// Throws a Refusal if they are not powers of two, or too many or too large.
Schedule liftedSchedule(const simt::Kernel& kernel, const std::vector<int64_t>& extents);

} // namespace tilescope::tile
