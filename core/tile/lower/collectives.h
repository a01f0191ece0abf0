#pragma once

#include "core/tile/lower/context.h"

// Reductions, scans and votes within one tile.

namespace tilescope::tile {

/// `value` where `mask` holds within the extents of `axes`, and the combiner's identity elsewhere.
Lanes withIdentity(Context& context, simt::Opcode combiner, simt::ValueId value, Lanes mask, simt::AxisSet axes,
                   std::optional<uint64_t> identity = {});
bool keepsNan(const Source& source, const simt::Op& reduction);
uint64_t identityFor(const Source& source, const simt::Op& reduction);
Lanes lowerReduce(Context& context, const simt::Op& op);
Lanes lowerScan(Context& context, const simt::Op& op);
Lanes lowerVote(Context& context, const simt::Op& op);

} // namespace tilescope::tile
