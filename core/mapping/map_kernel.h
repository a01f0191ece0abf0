#pragma once

#include "core/advisor/inspection.h"
#include "core/mapping/overview.h"
#include "core/tile/ir/program.h"

namespace tilescope::mapping {

struct Request {
  const advisor::Inspection& inspection;
  const tile::Program* program = nullptr; ///< Null if the kernel was refused.
  tile::Tiling tiling;
  bool keepsOwnLaunch = false; ///< Even if other sizes make a better picture.
};

/// The launch that was inspected, or null if there is none that can be simulated in full.
const sim::Launch* ownLaunchOf(const advisor::Inspection& inspection);

/// Chooses small sizes, and traces the kernel and its conversion on them. Takes up to some seconds.
tl::expected<Overview, std::string> mapKernel(const Request& request, const std::stop_token& stop = {});

} // namespace tilescope::mapping
