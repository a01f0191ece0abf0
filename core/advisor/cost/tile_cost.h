#pragma once

#include "core/advisor/profile/prediction.h"
#include "core/sim/launch/lazy_array.h"
#include "core/tile/ir/program.h"

namespace tilescope::advisor {

/// Something that a tile kernel does at a higher cost than CUDA.
struct Hindrance {
  SourceRange range; ///< Empty if it is the whole kernel's.
  std::string text;  ///< A clause: "cuTile has no shared memory, so ...".
};

/// Modelled, for a tile program at one launch.
struct TileCost {
  Prediction prediction;
  int registers = 0; ///< For each thread, if nothing limits them.
  int registerLimit = 0;
  double occupancy = 0;               ///< The share of a multiprocessor's warps that are resident.
  std::optional<Hindrance> hindrance; ///< The one that bears most on the time.

  /// Of its registers, those that go to local memory.
  double spilledShare() const;
};

/// For the kernel that the launcher would choose. It takes a few milliseconds at any size, so schedules can be compared
/// by lowering each and calling this. The error says why there is no prediction.
tl::expected<TileCost, std::string> predictTiles(const tile::Program& program, const sim::LazyLaunch& launch,
                                                 const Gpu& gpu, const std::stop_token& stop = {});

} // namespace tilescope::advisor
