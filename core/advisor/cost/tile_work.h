#pragma once

#include "core/advisor/cost/tile_sampler.h"

namespace tilescope::advisor {

/// The work of a tile program by its kind. All but the FLOPs and bytes count instructions or events of warps.
struct TileWork {
  double flops = 0;
  double tensorFlops = 0; ///< The part of `flops` that is on tensor cores.
  double floats = 0;      ///< Arithmetic, with special functions written out.
  double integers = 0;
  double offsets = 0; ///< Ops on masks, and sums of a tile and a scalar. Many become part of another instruction.
  double slow = 0;    ///< Those that need the special function unit.
  double doubles = 0;
  double gathers = 0; ///< Also scatters and atomics.
  double vectors = 0; ///< Of loads and stores of whole tiles.
  double shuffles = 0;
  double moved = 0;    ///< Words that are permuted, cut from a tile or joined to one.
  double coreFmas = 0; ///< Of MMAs that run on the CUDA cores.
  double tensorWork = 0;
  double stagedBytes = 0; ///< The operands of MMAs, which pass through shared memory.
  double barriers = 0;
  double syncs = 0;
  double waits = 0; ///< For a round of loads.
};

TileWork tileWorkOf(const tile::Program& program, const TileSample& sample);

} // namespace tilescope::advisor
