#pragma once

#include "core/simplify/pass.h"
#include "core/simt/kernel.h"

namespace tilescope::lift {

/// Where each thread reduces a row whose bounds it reads from memory, as in a CSR matrix, takes a chunk of the row in
/// each iteration. The chunk is an axis, so the loop works on tiles of rows and its loads are coalesced.
rewrite::Outcome chunkRaggedRows(simt::Kernel& kernel);

} // namespace tilescope::lift
