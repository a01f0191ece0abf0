#pragma once

#include "core/sim/launch/launch.h"
#include "core/tile/ir/program.h"

#include <stop_token>
#include <tl/expected.hpp>

namespace tilescope::sim {

struct TileFailure {
  enum class Kind {
    Rejected,  ///< The launcher would raise ValueError.
    Undefined, ///< The program did something that cuTile leaves undefined.
    Trapped,   ///< An assert failed.
    TooLong,
    Stopped
  };

  Kind kind;
  std::string message;
};

/// Does what the emitted launcher and kernel would do. `maxSteps` counts one for each element of each op.
tl::expected<void, TileFailure> runTiles(const tile::Program& program, Launch& launch, int64_t maxSteps = 2'000'000'000,
                                         const std::stop_token& stop = {});

struct AuditOptions {
  int64_t maxSteps = 2'000'000'000;
  bool reversesBlocks = false;
  std::stop_token stop;
  bool fusesProducts = false; ///< Into their sums, as cuda.tile does.
};

struct AuditedRun {
  std::optional<TileFailure> failure;
  int64_t steps = 0;         ///< None if nothing was launched.
  int fallbacksTaken = 0;    ///< How far down the chain the launcher went.
  std::string strayRead;     ///< The first read past the end of an array, in words.
  std::string oversizedFold; ///< The first constant that cuTile would compute and find too large for its dtype.
};

/// As `runTiles`, for a launch on which the source keeps within its arrays and is free of races. So a write outside an
/// array is undefined, as are writes of different values that nothing orders. A read past the end gives what a longer
/// array might hold, and so does harm only if it is used.
AuditedRun auditTiles(const tile::Program& program, Launch& launch, const AuditOptions& options = {});

} // namespace tilescope::sim
