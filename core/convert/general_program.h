#pragma once

#include "core/analysis/wide_indices.h"
#include "core/lift/pipeline.h"
#include "core/tile/ir/program.h"

// Lifting assumes things of a launch, and arrays are indexed in 32 bits. Where a valid launch can break that, a general
// program that assumes less stands behind the fast one, and the launcher chooses between them.

namespace tilescope {

/// What the general program must be able to do; nothing if the fast one covers every valid launch.
/// `fast` is the lowering of `lifted`, which comes from `prepared`.
std::optional<prepare::Scope> scopeOfGeneralProgram(const analysis::WideIndices& wide, const simt::Kernel& prepared,
                                                    const simt::Kernel& lifted,
                                                    const std::vector<LaunchCondition>& premises,
                                                    const tile::Program& fast);

/// Has the launcher leave `fast` for its fallback, and not raise an error, on the launches that only `general` can run.
void deferTo(const tile::Program& general, const simt::Kernel& lifted, tile::Program& fast);

} // namespace tilescope
