#pragma once

#include <cstdint>
#include <vector>

namespace tilescope::sim {

/// One step of an integer expression in postfix order.
struct RuleStep {
  enum class Kind {
    Constant,  ///< Pushes `value`.
    Position,  ///< Pushes the element's position.
    Random,    ///< Pushes a number from 0 to `value` - 1.
    Quotient,  ///< Of the top by `value`, rounded down.
    Remainder, ///< Of that division.
    Add,       ///< This and the rest combine the top two.
    Subtract,
    Multiply,
    Min,
    Max
  };

  Kind kind = Kind::Constant;
  int64_t value = 0;

  bool operator==(const RuleStep&) const = default;
};

/// Gives each element of an array from its position alone, so that any part can be made by itself.
using Rule = std::vector<RuleStep>;

constexpr int maxRuleSteps = 64;

} // namespace tilescope::sim
