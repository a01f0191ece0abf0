#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// An integer that the launcher computes on the host, exactly, as Python does.
struct LaunchExpr {
  enum class Kind {
    Constant,    ///< `value`
    Parameter,   ///< The integer parameter number `value`, signed or unsigned as its C type is.
    Grid,        ///< The source grid's dimension `value`.
    Block,       ///< The source block's dimension `value`.
    SharedBytes, ///< The dynamic shared memory asked for.
    Bytes,       ///< The size of the array behind the pointer parameter number `value`; 0 for None.
    Resident,    ///< How many tile blocks to keep in flight when each needs scratch; any positive number is right.
    Add,
    Subtract,
    Multiply,
    FloorDiv, ///< The divisor is positive.
    CeilDiv,  ///< The divisor is positive.
    Min,
    Max,
    TileFor ///< The least power of two that reaches the left operand, but at most the right, a power of two.
  };

  Kind kind = Kind::Constant;
  int64_t value = 0;
  std::vector<LaunchExpr> operands;

  static LaunchExpr constant(int64_t value) { return {Kind::Constant, value, {}}; }
  static LaunchExpr leaf(Kind kind, int64_t index = 0) { return {kind, index, {}}; }
  /// Folds constants, drops identities, and puts a constant term or factor last.
  static LaunchExpr binary(Kind kind, LaunchExpr left, LaunchExpr right);

  bool isConstant() const { return kind == Kind::Constant; }
  bool is(int64_t number) const { return isConstant() && value == number; }
  /// Whether its form shows it to be 1 or more in every launch.
  bool isPositive() const;
  bool operator==(const LaunchExpr&) const = default;
};

LaunchExpr operator+(LaunchExpr left, LaunchExpr right);
LaunchExpr operator-(LaunchExpr left, LaunchExpr right);
LaunchExpr operator*(LaunchExpr left, LaunchExpr right);

/// Wide enough for a product of launch values.
using LaunchInteger = __int128;
LaunchInteger applyLaunchOperator(LaunchExpr::Kind kind, LaunchInteger left, LaunchInteger right);

/// Something a conversion assumed: `low <= high`. The launcher raises ValueError with `message` otherwise.
struct LaunchCondition {
  LaunchExpr low;
  LaunchExpr high;
  std::string message;

  /// Whether it asks for a positive size. An empty problem has sizes of zero, so such a condition is tested only once
  /// the grid of tiles is known not to be empty.
  bool asksForPositiveSize() const { return low.isConstant() && low.value > 0; }
  bool operator==(const LaunchCondition&) const = default;
};

} // namespace tilescope
