#pragma once

#include "core/advisor/profile/profile.h"
#include "core/sim/launch/lazy_array.h"
#include "core/sim/tile/tile_launcher.h"

namespace tilescope::advisor {

/// What a tile program does over a whole launch, scaled from a few of its blocks and iterations.
struct TileSample {
  struct OpCount {
    double runs = 0;
    double requests = 0; ///< Of an access: those of warps in which a lane is active.
    /// The runs of a load that are waited for: those with an active lane, but not of indices that L1 holds already.
    double waitedRuns = 0;
  };

  std::unordered_map<const tile::Op*, OpCount> ops;
  Traffic traffic;
  double bytes = 0; ///< As in Work, without scratch memory, which stays in L2.
};

/// Computes only what steers the program, so its time depends on neither the arithmetic nor the size of the launch.
/// `bound` is for an outline. Throws TileFailure.
TileSample sampleTiles(const tile::Program& program, const sim::tiles::BoundLaunch& bound,
                       const sim::LazyLaunch& launch, const sim::tiles::Outline& outline, const std::stop_token& stop);

} // namespace tilescope::advisor
