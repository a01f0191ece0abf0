#pragma once

#include "core/mapping/mapping.h"
#include "core/mapping/row_lengths.h"
#include "core/sim/inference/inference.h"
#include "core/tile/ir/program.h"

namespace tilescope::mapping {

struct Request {
  const simt::Kernel& kernel; ///< The front end's.
  SharedShapes sharedShapes;
  sim::LaunchRequest launch;
  const sim::Launch* own = nullptr;       ///< The launch that came of it, unless that is too large to simulate.
  bool keepsOwn = false;                  ///< Even if other sizes make a better picture.
  const tile::Program* program = nullptr; ///< Null if the kernel was refused.
};

/// Chooses small sizes, and traces the kernel and its conversion on them. Takes up to some seconds.
tl::expected<Mapping, std::string> mapKernel(const Request& request, const std::stop_token& stop = {});

} // namespace tilescope::mapping
