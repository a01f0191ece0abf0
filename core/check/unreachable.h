#pragma once

#include "core/simt/kernel.h"

#include <set>

namespace tilescope::check {

/// Those of the ops that no launch with this block can run, whatever its grid and arguments. An access whose predicate
/// is false does not run. It uses none of the passes, whose mistakes it must not share.
std::set<const simt::Op*> provenUnreachable(const simt::Kernel& kernel, const Dim3& block,
                                            const std::set<const simt::Op*>& ops);

} // namespace tilescope::check
