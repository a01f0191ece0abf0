#pragma once

#include "tests/random/generator/statements.h"

namespace tilescope::random {

/// A place that all live threads of a block reach together. `t` is the thread's number and `T` their count.
struct BlockScope {
  Scope threads;
  /// Arrays of `T` elements that no thread is using. A statement leaves them so, by ending in a barrier.
  std::vector<Array> idle;
  bool inLoop = false;
};

/// Writes statements in which threads work together.
class Collectives {
public:
  /// Where some threads may have left, warp ops are undefined.
  Collectives(Dice& dice, Statements& statements, int threads, bool allAreLive)
      : dice_(dice), statements_(statements), threads_(threads), hasWarps_(allAreLive && threads >= 32) {}

  Node sequence(const BlockScope& scope, int most);
  /// A reduction or a scan of `value` over the block or each warp, or something nearly one.
  Node reduction(const BlockScope& scope, const Node& value);

private:
  Node statement(const BlockScope& scope);
  Node control(const BlockScope& scope);
  Node exchange(BlockScope scope);
  Node histogram(const BlockScope& scope);
  Node treeReduction(const Array& array, const Node& value);
  Node warpReduction(const Node& value);
  Node warpOp(const Scope& scope);
  Node inWholeWarps(Node body);
  Node combine(Type type);
  std::string permutation();

  Dice& dice_;
  Statements& statements_;
  int threads_;
  bool hasWarps_;
};

/// A commutative atomic on one of the eight elements of `array`, for Scope::atomics.
std::string atomicOn(Dice& dice, const std::string& array, Type type);

} // namespace tilescope::random
