#pragma once

#include "core/patterns/traits.h"

namespace tilescope::patterns {

/// Whether the access has another address on each trip of the loop.
bool movesWith(const Flow& flow, const Indexing& indexing, const Access& access, const simt::Op* loop);

std::vector<Accumulation> findAccumulations(const Flow& flow, const Indexing& indexing);
std::vector<Product> findProducts(const Flow& flow, const Indexing& indexing, const std::vector<Accumulation>& sums);
std::vector<Exchange> findExchanges(const Flow& flow, const Indexing& indexing);

} // namespace tilescope::patterns
