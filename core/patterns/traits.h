#pragma once

#include "core/patterns/indexing.h"

namespace tilescope::patterns {

/// A value that one thread builds up over the trips of a loop, from what it loads: `sum += x[i]`.
struct Accumulation {
  const simt::Op* op = nullptr;
  ValueId result = -1;
  std::vector<const Access*> loads; ///< Those behind each new term which move with a loop.
  bool isInArray = false;           ///< The running value is an element of a local array.
};

/// An accumulation of `a * b`, each of which is a loaded element.
struct Product {
  Accumulation sum;
  std::array<const Access*, 2> factors{};
  std::array<const Access*, 2> globals{}; ///< The global loads behind them, which differ if they are staged.
  bool hasTwoFreeIndices = false;         ///< Each factor has a coordinate of the grid that the other lacks.
};

/// A step in which threads combine their values, at a distance that halves or doubles.
struct Exchange {
  const simt::Op* op = nullptr; ///< A shuffle, or a load.
  bool looksBack = false;       ///< It takes from lower threads, as a scan does.
  bool doubles = false;
};

/// What the matchers reason from. Nothing in it comes from a name.
struct Traits {
  explicit Traits(const simt::Kernel& kernel);
  Traits(const Traits&) = delete;
  Traits& operator=(const Traits&) = delete;

  Flow flow;
  Indexing indexing;
  std::vector<const Access*> outputs; ///< Stores and atomics on global memory.
  std::vector<Accumulation> accumulations;
  std::vector<Product> products;
  std::vector<Exchange> exchanges;

  // Each of these gives the first op that shows the trait, or null.
  const simt::Op* firstOp(const std::function<bool(const simt::Op&)>& test) const;
  const simt::Op* firstAccess(const std::function<bool(const Access&)>& test) const;
  /// An accumulation's load that the next thread repeats a trip later, or that sweeps a patch of two dimensions.
  const simt::Op* slidingWindow() const;
  /// An exponential that is summed, of something that was itself accumulated or exchanged.
  const simt::Op* summedExponential() const;
  /// The results of all accumulations and exchanges.
  ValueSet folded() const;
};

} // namespace tilescope::patterns
