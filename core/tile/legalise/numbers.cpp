#include "core/tile/ir/builder.h"
#include "core/tile/legalise/rewrites.h"

namespace tilescope::tile {
namespace {

/// Builds what an op is to be replaced with, or nothing. The last op that it builds takes over the result.
using Expansion = void (*)(Builder&, const Op&);

void expandOps(Body& body, Region& region, Expansion expand) {
  std::vector<Op> ops;
  for (Op& op : region.ops) {
    for (Region& nested : op.regions) expandOps(body, nested, expand);
    Region replacement;
    Builder builder(body);
    builder.within(replacement, [&] { expand(builder, op); });
    if (replacement.ops.empty()) {
      ops.push_back(std::move(op));
      continue;
    }
    replacement.ops.back().results = op.results;
    ops.insert(ops.end(), replacement.ops.begin(), replacement.ops.end());
  }
  region.ops = std::move(ops);
}

void expandOps(Program& program, Expansion expand) {
  expandOps(program, program.region, expand);
  for (Function& function : program.functions) expandOps(function, function.region, expand);
}

/// From 2^23 up a float has no fraction, so adding that much rounds to an integer, with ties to even.
ValueId nearestInteger(Builder& builder, ValueId x, bool tiesAway) {
  const auto number = [&](double value) {
    return builder.constant({ScalarType::F32}, encodeFloat(ScalarType::F32, value));
  };
  const ValueId shift = number(0x1p23);
  const ValueId size = builder.suggestName(builder.apply(Opcode::Abs, {x}), "size");
  ValueId whole = builder.apply(Opcode::Sub, {builder.apply(Opcode::Add, {size, shift}), shift});
  builder.suggestName(whole, "whole");
  if (tiesAway) {
    const ValueId isTie = builder.apply(Opcode::Eq, {builder.apply(Opcode::Sub, {size, whole}), number(0.5)});
    whole = builder.apply(Opcode::Where, {isTie, builder.apply(Opcode::Add, {whole, number(1)}), whole});
    builder.suggestName(whole, "whole");
  }
  const ValueId isNegative = builder.apply(Opcode::Lt, {x, number(0)});
  const ValueId nearest = builder.apply(Opcode::Where, {isNegative, builder.apply(Opcode::Neg, {whole}), whole});
  const ValueId mayChange = builder.apply(
      Opcode::And, {builder.apply(Opcode::Gt, {size, number(0)}), builder.apply(Opcode::Lt, {size, shift})});
  return builder.apply(Opcode::Where, {mayChange, nearest, x});
}

} // namespace

void makeFloatsFromBits(Program& program) {
  expandOps(program, [](Builder& builder, const Op& op) {
    if (op.code != Opcode::Const || hasLiteral(builder.dtypeOf(op.result()), op.bits)) return;
    const auto [dtype, shape] = std::pair(builder.dtypeOf(op.result()), builder.typeOf(op.result()).shape);
    builder.origins = op.origins;
    builder.bitcast(builder.constant({integerOfBytes(byteSize(dtype.scalar))}, op.bits, shape), dtype);
  });
}

void clampToBytes(Program& program) {
  expandOps(program, [](Builder& builder, const Op& op) {
    if (op.code != Opcode::AsType) return;
    const DType to = builder.dtypeOf(op.result());
    if (to.scalar != ScalarType::I8 || !isFloat(builder.dtypeOf(op.operands.front()).scalar)) return;
    builder.origins = op.origins;
    const int lowest = to.isUnsigned ? 0 : INT8_MIN;
    const ValueId wide = builder.convert(op.operands.front(), int32Type);
    const ValueId raised = builder.apply(Opcode::Max, {wide, builder.int32(lowest)});
    builder.convert(builder.apply(Opcode::Min, {raised, builder.int32(lowest + UINT8_MAX)}), to);
  });
}

void roundByAddition(Program& program) {
  for (Function& function : program.functions) {
    if (function.name != "rintf" && function.name != "roundf") continue;
    static_cast<Body&>(function) = {};
    Builder builder(function);
    const ValueId x = function.region.arguments.emplace_back(builder.addValue({{ScalarType::F32}}, "x"));
    builder.yield({nearestInteger(builder, x, function.name == "roundf")});
  }
}

} // namespace tilescope::tile
