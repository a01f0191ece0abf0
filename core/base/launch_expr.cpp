#include "core/base/launch_expr.h"

#include "core/base/diagnostic.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace tilescope {

using Kind = LaunchExpr::Kind;

LaunchInteger applyLaunchOperator(Kind kind, LaunchInteger left, LaunchInteger right) {
  switch (kind) {
  case Kind::Add: return left + right;
  case Kind::Subtract: return left - right;
  case Kind::Multiply: return left * right;
  case Kind::FloorDiv: return left / right - (left % right < 0 ? 1 : 0);
  case Kind::CeilDiv: return left / right + (left % right > 0 ? 1 : 0);
  case Kind::Min: return std::min(left, right);
  case Kind::Max: return std::max(left, right);
  case Kind::TileFor: return std::bit_ceil(static_cast<uint64_t>(std::clamp<LaunchInteger>(left, 1, right)));
  default: throw InternalError("not a launch operator");
  }
}

LaunchExpr LaunchExpr::binary(Kind kind, LaunchExpr left, LaunchExpr right) {
  if (left.isConstant() && right.isConstant()) {
    const LaunchInteger folded = applyLaunchOperator(kind, left.value, right.value);
    if (folded == static_cast<int64_t>(folded)) return constant(static_cast<int64_t>(folded));
  }
  if (left.isConstant() && (kind == Kind::Add || kind == Kind::Multiply)) std::swap(left, right);
  const auto addedConstant = [](Kind how, const LaunchExpr& operand) -> std::optional<int64_t> {
    if (!operand.isConstant() || operand.value != static_cast<int32_t>(operand.value)) return std::nullopt;
    return how == Kind::Add        ? std::optional(operand.value)
           : how == Kind::Subtract ? std::optional(-operand.value)
                                   : std::nullopt;
  };
  // `n + 64 - 1` and `n + 63` are the same size.
  if (const auto last = addedConstant(kind, right)) {
    const auto before = left.operands.empty() ? std::nullopt : addedConstant(left.kind, left.operands[1]);
    const int64_t total = *last + before.value_or(0);
    if (before || right.value < 0)
      return binary(total < 0 ? Kind::Subtract : Kind::Add, before ? left.operands[0] : left,
                    constant(std::abs(total)));
  }
  const bool divides = kind == Kind::FloorDiv || kind == Kind::CeilDiv;
  if ((kind == Kind::Add || kind == Kind::Subtract) && right.is(0)) return left;
  if ((kind == Kind::Multiply || divides) && right.is(1)) return left;
  if ((kind == Kind::Min || kind == Kind::Max) && left == right) return left;
  return {kind, 0, {std::move(left), std::move(right)}};
}

bool LaunchExpr::isPositive() const {
  switch (kind) {
  case Kind::Constant: return value > 0;
  case Kind::Grid:
  case Kind::Block:
  case Kind::TileFor: return true;
  case Kind::Add:
  case Kind::Multiply:
  case Kind::CeilDiv:
  case Kind::Min: return std::ranges::all_of(operands, &LaunchExpr::isPositive);
  case Kind::Max: return std::ranges::any_of(operands, &LaunchExpr::isPositive);
  default: return false;
  }
}

LaunchExpr operator+(LaunchExpr left, LaunchExpr right) {
  return LaunchExpr::binary(Kind::Add, std::move(left), std::move(right));
}

LaunchExpr operator-(LaunchExpr left, LaunchExpr right) {
  return LaunchExpr::binary(Kind::Subtract, std::move(left), std::move(right));
}

LaunchExpr operator*(LaunchExpr left, LaunchExpr right) {
  return LaunchExpr::binary(Kind::Multiply, std::move(left), std::move(right));
}

} // namespace tilescope
