#include "core/tile/ir/alignment.h"

namespace tilescope::tile {

using Kind = LaunchExpr::Kind;

std::optional<LaunchExpr> sizeIn(const Program& program, const Argument& argument) {
  if (argument.kind == Argument::Kind::Size) return argument.size;
  if (argument.kind != Argument::Kind::Scalar) return std::nullopt;
  const ScalarType type = program.parameters[argument.parameter].type;
  if (type != ScalarType::I32 && type != ScalarType::I64) return std::nullopt;
  return LaunchExpr::leaf(Kind::Parameter, argument.parameter);
}

LaunchExpr alignmentOf(const LaunchExpr& size) {
  LaunchExpr greatest = LaunchExpr::constant(1);
  for (const int64_t power : {2, 4, 8, 16}) {
    const LaunchExpr divisor = LaunchExpr::constant(power);
    const LaunchExpr remainder = size - LaunchExpr::binary(Kind::FloorDiv, size, divisor) * divisor;
    greatest = LaunchExpr::binary(Kind::Max, greatest, divisor - remainder * divisor);
  }
  return greatest;
}

std::optional<LaunchExpr> alignedSize(const LaunchExpr& alignment) {
  if (alignment.kind != Kind::Max) return std::nullopt;
  // The size is the first operand of the last remainder.
  const LaunchExpr* size = &alignment;
  for (const int operand : {1, 1, 0, 0}) {
    if (size->operands.empty()) return std::nullopt;
    size = &size->operands[operand];
  }
  return alignmentOf(*size) == alignment ? std::optional(*size) : std::nullopt;
}

} // namespace tilescope::tile
