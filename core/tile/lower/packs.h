#pragma once

#include "core/analysis/facts.h"

#include <set>

namespace tilescope::tile {

/// Loads, or stores, in which each lane touches a run of consecutive elements, as it does for a `float4`. As one access
/// with a further dimension they are coalesced; one by one they are strided, and up to three times slower.
struct Pack {
  std::vector<const simt::Op*>
      members;            ///< By position in the run, whose length is a power of two. Loads may lack some.
  const simt::Op* leader; ///< Stands for all: the first of the loads, or the last of the stores.
};

/// The pack of each access that has one. Accesses to `excluded` buffers, whose order may matter, have none.
std::map<const simt::Op*, Pack> findPacks(const simt::Kernel& kernel, const analysis::Facts& facts,
                                          const std::set<int>& excluded);

} // namespace tilescope::tile
