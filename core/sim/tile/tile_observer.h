#pragma once

#include "core/sim/tile/tile_simulator.h"

#include <span>

namespace tilescope::sim {

/// Follows what the blocks of a tile program load and store.
class TileObserver {
public:
  struct Access {
    const tile::Op& op;
    const tile::Argument& array;
    std::span<const int64_t> strides; ///< Of the array's view.
    const tile::Shape& shape;
    /// For each element of the tile, its place in the parameter's whole array, or -1 if it is padding or masked.
    std::span<const int64_t> offsets;
  };

  virtual ~TileObserver() = default;

  /// `program` is the one that the launcher chose, with its tile extents.
  virtual void seeLaunch(const tile::Program& program, const Dim3& grid) = 0;
  virtual void seeBlock(const Dim3& block) = 0;
  virtual void seeAccess(const Access& access) = 0;
};

/// As `runTiles`, under observation.
std::optional<TileFailure> observeTiles(const tile::Program& program, Launch& launch, TileObserver& observer,
                                        const AuditOptions& options);

} // namespace tilescope::sim
