#pragma once

#include "core/simt/kernel.h"

namespace tilescope::lift {

struct ChunkedRows {
  simt::Kernel kernel;
  LaunchCondition pays; ///< The rows are long on average. Short ones are faster with a thread each.
};

/// Where each thread reduces a row whose bounds it reads from memory, as in a CSR matrix, takes a chunk of the row in
/// each iteration. The chunk is an axis, so the loop works on tiles of rows and its loads are coalesced.
std::optional<ChunkedRows> chunkRaggedRows(const simt::Kernel& kernel);

} // namespace tilescope::lift
