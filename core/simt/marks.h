#pragma once

#include "core/simt/kernel.h"

namespace tilescope::simt {

/// A conversion makes each asynchronous copy at once, and inlines CUB's reductions, so the IR has no ops for either.
/// For the analyses that need them, the front end makes a second IR, in which a `fence` with one of these in its `bits`
/// marks each step. The prelude's async_copies.h has the same numbers.
enum class Mark : uint8_t {
  None,
  Begin, ///< The stores to shared memory from here to the End are asynchronous.
  End,
  Commit,  ///< Closes a group of copies.
  Wait,    ///< For all committed groups but the latest `target`.
  WaitAll, ///< Also for the copies that were not committed.
  /// These start a reduction over some of a block's first `target` threads, which runs up to the BlockEnd.
  BlockSum,
  BlockMax,
  BlockMin,
  BlockEnd
};

inline Mark markOf(const Op& fence) { return static_cast<Mark>(fence.bits); }

} // namespace tilescope::simt
