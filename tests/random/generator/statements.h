#pragma once

#include "tests/random/generator/expressions.h"

#include <optional>

namespace tilescope::random {

/// What the statements at one place may do without a race or a deadlock.
struct Scope {
  Names names;
  /// Atomics whose order does not matter here, with holes for an index and a value.
  std::vector<std::string> atomics;
  std::optional<std::string> returning; ///< How one thread may leave, with a hole for a value.
  bool mayBreak = false;
  int depth = 0;

  Scope nested() const;
  Scope with(Variable variable) const;
};

/// Writes statements that any subset of the threads may run. Each scope has `h`, a hash of what was computed.
class Statements {
public:
  Statements(Dice& dice, int budget) : dice_(dice), budget_(budget) {}

  Node sequence(const Scope& scope, int most);
  Node statement(const Scope& scope);
  /// Declares a variable or a local array, and adds it to the scope.
  Node declaration(Scope& scope);
  /// Mixes all the variables and local arrays that `inner` has more than `outer` into `h`.
  Node digest(const Scope& outer, const Scope& inner);

  /// Takes from the kernel's budget of statements, and says whether there was any left.
  bool spend(int cost) { return (budget_ -= cost) + cost > 0; }

private:
  Node assignment(const Scope& scope);
  Node loop(const Scope& scope);
  Node switchStatement(const Scope& scope);

  Dice& dice_;
  int budget_;
};

Node mix(Node value);
/// A statement with a body that can stand without it.
Node wrapper(std::string text, std::vector<Node> children);
/// The same, unless the body jumps: it would then leave another loop.
Node loopWrapper(std::string text, std::vector<Node> children);

} // namespace tilescope::random
