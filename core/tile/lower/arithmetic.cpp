#include "core/tile/lower/arithmetic.h"

#include "core/analysis/launch_values.h"
#include "core/base/diagnostic.h"
#include "core/tile/ir/approximations.h"
#include "core/tile/ir/helpers.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

enum class Sign { Either, Signed, Unsigned };

struct Counterpart {
  Simt source;
  Opcode code;
  Sign sign = Sign::Either;
};

using enum Sign;

// clang-format off
constexpr Counterpart counterparts[] = {
    {Simt::Add, Opcode::Add}, {Simt::Sub, Opcode::Sub}, {Simt::Mul, Opcode::Mul}, {Simt::Shl, Opcode::Shl},
    {Simt::SDiv, Opcode::FloorDiv, Signed}, {Simt::UDiv, Opcode::FloorDiv, Unsigned},
    {Simt::SRem, Opcode::Mod, Signed}, {Simt::URem, Opcode::Mod, Unsigned},
    {Simt::AShr, Opcode::Shr, Signed}, {Simt::LShr, Opcode::Shr, Unsigned},
    {Simt::SMin, Opcode::Min, Signed}, {Simt::UMin, Opcode::Min, Unsigned},
    {Simt::SMax, Opcode::Max, Signed}, {Simt::UMax, Opcode::Max, Unsigned},
    {Simt::Neg, Opcode::Neg}, {Simt::Abs, Opcode::Abs, Signed},
    {Simt::And, Opcode::And}, {Simt::Or, Opcode::Or}, {Simt::Xor, Opcode::Xor}, {Simt::Not, Opcode::Not},
    {Simt::Eq, Opcode::Eq}, {Simt::Ne, Opcode::Ne},
    {Simt::SLt, Opcode::Lt, Signed}, {Simt::ULt, Opcode::Lt, Unsigned},
    {Simt::SLe, Opcode::Le, Signed}, {Simt::ULe, Opcode::Le, Unsigned},
    {Simt::SGt, Opcode::Gt, Signed}, {Simt::UGt, Opcode::Gt, Unsigned},
    {Simt::SGe, Opcode::Ge, Signed}, {Simt::UGe, Opcode::Ge, Unsigned},
    {Simt::FEq, Opcode::Eq}, {Simt::FNe, Opcode::Ne}, {Simt::FLt, Opcode::Lt}, {Simt::FLe, Opcode::Le},
    {Simt::FGt, Opcode::Gt}, {Simt::FGe, Opcode::Ge},
    {Simt::FAdd, Opcode::Add}, {Simt::FSub, Opcode::Sub}, {Simt::FMul, Opcode::Mul}, {Simt::FDiv, Opcode::TrueDiv},
    {Simt::FMin, Opcode::Min}, {Simt::FMax, Opcode::Max}, {Simt::Pow, Opcode::Pow}, {Simt::Atan2, Opcode::Atan2},
    {Simt::FNeg, Opcode::Neg}, {Simt::FAbs, Opcode::Abs}, {Simt::Sqrt, Opcode::Sqrt}, {Simt::Rsqrt, Opcode::Rsqrt},
    {Simt::Exp, Opcode::Exp}, {Simt::Exp2, Opcode::Exp2}, {Simt::Log, Opcode::Log}, {Simt::Log2, Opcode::Log2},
    {Simt::Sin, Opcode::Sin}, {Simt::Cos, Opcode::Cos}, {Simt::Tan, Opcode::Tan},
    {Simt::Sinh, Opcode::Sinh}, {Simt::Cosh, Opcode::Cosh}, {Simt::Tanh, Opcode::Tanh},
    {Simt::Floor, Opcode::Floor}, {Simt::Ceil, Opcode::Ceil}, {Simt::Select, Opcode::Where},
    {Simt::SExt, Opcode::AsType, Signed}, {Simt::ZExt, Opcode::AsType, Unsigned}, {Simt::Trunc, Opcode::AsType},
    {Simt::SIToF, Opcode::AsType, Signed}, {Simt::UIToF, Opcode::AsType, Unsigned},
    {Simt::FToSI, Opcode::AsType}, {Simt::FToUI, Opcode::AsType}, {Simt::FConvert, Opcode::AsType},
    {Simt::Bitcast, Opcode::Bitcast}};
// clang-format on

const Counterpart& rowOf(Simt code) {
  const auto* found = std::ranges::find(counterparts, code, &Counterpart::source);
  if (found == std::end(counterparts)) throw InternalError(std::string(info(code).name) + " is not arithmetic");
  return *found;
}

/// Branches, loops, calls and exchanges may hand a product on.
bool mayBePlainProduct(const simt::Op& definition) {
  const Simt code = definition.code;
  if (code == Simt::FMul) return !definition.isUnfused;
  return simt::isShuffle(code) || (info(code).signature == simt::Signature::Special && code != Simt::Load &&
                                   code != Simt::Const && code != Simt::Param);
}

/// C's remainder takes the sign of the dividend, and Python's that of the divisor.
ValueId truncatingRemainder(Program& program, Builder& caller, const std::vector<ValueId>& operands) {
  return callHelper(program, caller, "c_mod", operands, {"a", "b"}, [](Builder& builder, const auto& in) {
    const ValueId zero = builder.constant(builder.dtypeOf(in[0]), 0);
    const ValueId floored = builder.suggestName(builder.apply(Opcode::Mod, in), "floored");
    const ValueId isExact = builder.apply(Opcode::Eq, {floored, zero});
    const ValueId signsAgree = builder.apply(Opcode::Ge, {builder.apply(Opcode::Xor, in), zero});
    return builder.apply(Opcode::Where, {builder.apply(Opcode::Or, {isExact, signsAgree}), floored,
                                         builder.apply(Opcode::Sub, {floored, in[1]})});
  });
}

ValueId truncatingQuotient(Program& program, Builder& caller, const std::vector<ValueId>& operands) {
  return callHelper(program, caller, "c_div", operands, {"a", "b"}, [&](Builder& builder, const auto& in) {
    const ValueId multiple = builder.apply(Opcode::Sub, {in[0], truncatingRemainder(program, builder, in)});
    return builder.apply(Opcode::FloorDiv, {multiple, in[1]});
  });
}

/// For a positive divisor, one division is enough. tileiras makes no shift of one that floors, so that is done here.
ValueId quotientByPositive(Program& program, Builder& caller, std::vector<ValueId> operands) {
  const uint64_t divisor = caller.constantBits(operands[1]).value_or(0);
  const bool shifts = std::has_single_bit(divisor);
  if (shifts) operands.push_back(caller.constant(caller.dtypeOf(operands[1]), std::countr_zero(divisor)));
  const auto body = [&](Builder& builder, const std::vector<ValueId>& in) {
    const DType dtype = builder.dtypeOf(in[0]);
    const ValueId sum = builder.apply(Opcode::Add, {in[0], in[1]});
    const ValueId raised = builder.apply(Opcode::Sub, {sum, builder.constant(dtype, 1)});
    const ValueId isNegative = builder.apply(Opcode::Lt, {in[0], builder.constant(dtype, 0)});
    const ValueId dividend = builder.apply(Opcode::Where, {isNegative, raised, in[0]});
    return builder.apply(shifts ? Opcode::Shr : Opcode::FloorDiv, {dividend, in.back()});
  };
  return callHelper(program, caller, shifts ? "shift_to_zero" : "div_to_zero", operands, {"a", "b", "bits"}, body);
}

ValueId floatRemainder(Program& program, Builder& caller, const std::vector<ValueId>& operands) {
  return callHelper(program, caller, "fmod", operands, {"a", "b"}, [](Builder& builder, const auto& in) {
    const DType bits{integerOfBytes(byteSize(builder.dtypeOf(in[0]).scalar))};
    const ValueId size =
        builder.apply(Opcode::Mod, {builder.apply(Opcode::Abs, {in[0]}), builder.apply(Opcode::Abs, {in[1]})});
    const ValueId isNegative = builder.apply(Opcode::Lt, {builder.bitcast(in[0], bits), builder.constant(bits, 0)});
    return builder.apply(Opcode::Where,
                         {isNegative, builder.apply(Opcode::Neg, {size}), builder.suggestName(size, "size")});
  });
}

} // namespace

DType dtypeOf(const simt::Value& value) {
  return {value.type, value.isUnsigned && isInteger(value.type) && value.type != ScalarType::I1};
}

Opcode counterpartOf(Simt code) { return rowOf(code).code; }

ValueId applyMaths(Builder& builder, Simt code, std::vector<ValueId> operands, Accuracy accuracy) {
  Type result = builder.typeOf(operands.front());
  result.shape = *broadcastShapes(result.shape, builder.typeOf(operands.back()).shape);
  if (code == Simt::Exp && accuracy == Accuracy::Flushed) {
    // ct.exp cannot flush, and so takes five instructions where this takes two.
    const ValueId log2e = builder.constant(result.dtype, encodeFloat(result.dtype.scalar, std::numbers::log2e));
    return applyMaths(builder, Simt::Exp2, {builder.apply(Opcode::Mul, {operands.front(), log2e})}, accuracy);
  }
  Op op{.code = counterpartOf(code), .operands = std::move(operands)};
  setAccuracy(op, offeredAccuracy(op.code, accuracy));
  return builder.append(std::move(op), std::move(result));
}

ValueId Arithmetic::withSignOf(Simt code, ValueId value) {
  const DType dtype = builder_.dtypeOf(value);
  const Sign sign = rowOf(code).sign;
  return sign == Either || dtype == boolType ? value : builder_.convert(value, {dtype.scalar, sign == Unsigned});
}

bool Arithmetic::signIsIrrelevant(const simt::Op& op) const {
  return rowOf(op.code).sign == Either ||
         std::ranges::all_of(op.operands, [&](simt::ValueId value) { return facts_.range(value).isNonNegative(); });
}

/// Constants follow the other operand; where two others disagree, the result's variable decides.
void Arithmetic::agreeOnSign(const simt::Op& op, std::span<ValueId> operands) {
  DType dtype = builder_.dtypeOf(operands[builder_.constantBits(operands.front()) ? operands.size() - 1 : 0]);
  const auto disagrees = [&](ValueId value) {
    return !builder_.constantBits(value) && builder_.dtypeOf(value) != dtype;
  };
  if (std::ranges::any_of(operands, disagrees)) dtype.isUnsigned = body_.values[op.result()].isUnsigned;
  for (ValueId& operand : operands)
    operand = signIsIrrelevant(op) ? builder_.convert(operand, dtype) : withSignOf(op.code, operand);
}

ValueId Arithmetic::lower(const simt::Op& op, std::vector<ValueId> operands) {
  switch (op.code) {
  case Simt::Const: return builder_.constant({body_.typeOf(op.result())}, op.bits);
  case Simt::Call: return callFunction(op, std::move(operands));
  case Simt::FRem: return floatRemainder(program_, builder_, operands);
  case Simt::Fma: return builder_.apply(Opcode::Fma, std::move(operands));
  default: break;
  }
  if (accuracyOf(op) != Accuracy::Precise) return applyMaths(builder_, op.code, std::move(operands), accuracyOf(op));
  if (op.isUnfused) return unfused(op, std::move(operands));
  if (info(op.code).signature == simt::Signature::Cast) return cast(op, operands.front());
  agreeOnSign(op, std::span(operands).subspan(op.code == Simt::Select ? 1 : 0));
  if (simt::divides(op.code)) operands[1] = nonZeroDivisor(op, operands[1]);
  if (op.code == Simt::SDiv && !signIsIrrelevant(op))
    return facts_.range(op.operands[1]).low > 0 ? quotientByPositive(program_, builder_, operands)
                                                : truncatingQuotient(program_, builder_, operands);
  if (op.code == Simt::SRem && !signIsIrrelevant(op)) return truncatingRemainder(program_, builder_, operands);
  return builder_.apply(counterpartOf(op.code), std::move(operands));
}

/// Hides a product from the sums that follow, or from a sum the products that may lie behind its operands.
ValueId Arithmetic::unfused(const simt::Op& op, std::vector<ValueId> operands) {
  if (op.code == Simt::FMul) return builder_.apply(Opcode::Rounded, {builder_.apply(Opcode::Mul, std::move(operands))});
  for (size_t at = 0; at < operands.size(); ++at)
    if (mayBePlainProduct(facts_.definition(op.operands[at])))
      operands[at] = builder_.apply(Opcode::Rounded, {operands[at]});
  return builder_.apply(counterpartOf(op.code), std::move(operands));
}

/// Lanes that the source keeps from a division run it here. tileiras takes every divisor to be other than zero, and
/// would drop the very test that guards it.
ValueId Arithmetic::nonZeroDivisor(const simt::Op& op, ValueId divisor) {
  const auto size = &body_ == &kernel_ ? analysis::launchValueOf(kernel_, facts_, op.operands[1]) : std::nullopt;
  const bool isPositiveSize =
      size && facts_.range(op.operands[1]).low > 0 && analysis::areAssumed(kernel_, size->conditions);
  if (builder_.constantBits(divisor).value_or(0) != 0 || isPositiveSize) return divisor;
  const DType dtype = builder_.dtypeOf(divisor);
  const ValueId one = builder_.constant(dtype, 1);
  if (builder_.constantBits(divisor)) return one;
  if (dtype.isUnsigned || signIsIrrelevant(op)) return builder_.apply(Opcode::Max, {divisor, one});
  return builder_.apply(Opcode::Where,
                        {builder_.apply(Opcode::Eq, {divisor, builder_.constant(dtype, 0)}), one, divisor});
}

ValueId Arithmetic::cast(const simt::Op& op, ValueId value) {
  DType to = tile::dtypeOf(body_.values[op.result()]);
  if (op.code == Simt::Bitcast) return builder_.bitcast(value, to);
  if (op.code == Simt::FToSI || op.code == Simt::FToUI) to.isUnsigned = op.code == Simt::FToUI;
  return builder_.convert(signIsIrrelevant(op) ? value : withSignOf(op.code, value), to);
}

ValueId Arithmetic::callFunction(const simt::Op& op, std::vector<ValueId> operands) {
  const simt::Function& function = kernel_.functions[op.target];
  std::vector<std::string> names;
  for (size_t at = 0; at < operands.size(); ++at) {
    const simt::Value& parameter = function.values[function.region.arguments[at]];
    operands[at] = builder_.convert(operands[at], tile::dtypeOf(parameter));
    names.push_back(parameter.name);
  }
  return callHelper(program_, builder_, function.name, operands, names, [&](Builder& builder, const auto& in) {
    const analysis::Facts facts = analysis::Facts::of(kernel_, function);
    Arithmetic arithmetic(kernel_, function, facts, program_, builder);
    std::vector<ValueId> lowered(function.values.size());
    for (size_t at = 0; at < in.size(); ++at) lowered[function.region.arguments[at]] = in[at];
    std::vector<ValueId> inputs;
    for (const simt::Op& step : function.region.ops) {
      inputs.clear();
      for (const simt::ValueId operand : step.operands) inputs.push_back(lowered[operand]);
      if (step.code != Simt::Yield)
        lowered[step.result()] =
            builder.suggestName(arithmetic.lower(step, inputs), function.values[step.result()].name);
    }
    return inputs.front();
  });
}

} // namespace tilescope::tile
