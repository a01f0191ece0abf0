#pragma once

#include "core/analysis/facts.h"
#include "core/tile/ir/program.h"

#include <set>

namespace tilescope::tile {

/// A view whose dimension `d` runs along the kernel's axis `axes[d]`, and which holds just the elements accessed.
struct BufferView {
  View view;
  std::vector<int> axes;
  std::vector<LaunchCondition> conditions;
};

/// The buffers whose accesses are all unconditional, at one address that is affine in the axes and contiguous along
/// one.
std::map<int, BufferView> findViews(const simt::Kernel& kernel, const analysis::Facts& facts,
                                    const std::set<int>& ordered);

} // namespace tilescope::tile
