#pragma once

#include "core/tile/ir/program.h"

#include <set>

namespace tilescope::tile {

/// What cuTile computes while it compiles, with Python's rules and not the GPU's. The emitter keeps it from folding
/// anything else, and the tile simulator tests that each of these folds is exact.
struct Folding {
  std::vector<bool> maybeConstant; ///< For each value, whether cuTile may take it for a constant.
  std::vector<bool> foldsExactly;  ///< It comes from such constants alone, and is right unless it overflows.
  /// The short `for` loops around gathers, which run faster under `ct.static_iter`. Their counters are constants.
  std::set<const Op*> unrolled;
};

/// The result points into the body. A function has no `arguments`.
Folding findFolding(const Body& body, const std::vector<Argument>& arguments);

} // namespace tilescope::tile
