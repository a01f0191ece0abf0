#pragma once

#include "core/patterns/indexing.h"

namespace tilescope::patterns {

enum class Combining {
  Sum,
  Extreme,
  Other,
  Received ///< From another thread, and not yet combined.
};

/// A value that one thread builds up over the iterations of a loop, from what it loads: `sum += x[i]`.
struct Accumulation {
  const simt::Op* op = nullptr;
  ValueId result = -1;
  Combining kind = Combining::Other;
  std::vector<ValueId> terms;       ///< What is new in each iteration: the two factors of an `fma`, or else one value.
  std::vector<const Access*> loads; ///< Those behind the terms which move with a loop.
  std::vector<const simt::Op*>
      loops;                    ///< The loops that it is reduced over. The others select which result is computed.
  const Access* cell = nullptr; ///< The load of the running value, if that is kept in memory.
};

/// A step in which threads combine their values, at a distance that halves or doubles.
struct Exchange {
  const simt::Op* op = nullptr; ///< A shuffle, or a load.
  bool looksBack = false;       ///< It takes from lower threads, as a scan does.
  bool doubles = false;
};

std::vector<Accumulation> findAccumulations(const Flow& flow, const Indexing& indexing);
std::vector<Exchange> findExchanges(const Flow& flow, const Indexing& indexing);
/// Each value that is a reduction of many elements, by a loop, an exchange or an atomic.
std::map<ValueId, Combining> findReduced(const Flow& flow, const Indexing& indexing,
                                         const std::vector<Accumulation>& sums, const std::vector<Exchange>& exchanges);

Combining combiningOf(simt::Opcode code);

} // namespace tilescope::patterns
