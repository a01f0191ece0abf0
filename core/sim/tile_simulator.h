#pragma once

#include "core/sim/launch.h"
#include "core/tile/program.h"

#include <stop_token>
#include <tl/expected.hpp>

namespace tilescope::sim {

struct TileFailure {
  enum class Kind {
    Rejected,  ///< The launcher would raise ValueError.
    Undefined, ///< The program did something that cuTile leaves undefined.
    TooLong,
    Stopped
  };

  Kind kind;
  std::string message;
};

/// Does what the emitted launcher and kernel would do. `maxSteps` counts one for each element of each op.
tl::expected<void, TileFailure> runTiles(const tile::Program& program, Launch& launch, int64_t maxSteps = 2'000'000'000,
                                         const std::stop_token& stop = {});

} // namespace tilescope::sim
