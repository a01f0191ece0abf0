#include "core/frontend/worker/ssa/writer.h"

#include "core/base/diagnostic.h"

namespace tilescope::frontend {
namespace {

using enum ScalarType;

constexpr size_t maxValues = 100'000;
constexpr int maxDepth = 500;

} // namespace

simt::Builder Writer::builder() const {
  if (body_.values.size() > maxValues)
    throw Refusal({"E105", userRange(origin),
                   "this kernel is too large: with all calls inlined, it computes more than " +
                       std::to_string(maxValues) + " values",
                   "Write repeated calls as a loop, or split the kernel."});
  if (depth_ > maxDepth)
    throw Refusal({"E105", userRange(origin),
                   "branches, early exits and loops are nested more than " + std::to_string(maxDepth) + " levels deep",
                   "Replace the chain of cases with a lookup table or a loop."});
  return {body_, *region_, origin.range.line > 0 ? Origins{origin} : Origins{}};
}

ValueId Writer::constant(ScalarType type, uint64_t bits) {
  const ValueId value = builder().constant(type, bits);
  constants_[value] = truncateBits(type, bits);
  return value;
}

std::optional<uint64_t> Writer::constantOf(ValueId value) const {
  const auto found = constants_.find(value);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

bool Writer::same(ValueId left, ValueId right) const {
  return left == right || (constantOf(left) && constantOf(left) == constantOf(right) && typeOf(left) == typeOf(right));
}

ValueId Writer::apply(Opcode code, std::vector<ValueId> operands, bool noSignedWrap) const {
  return builder().apply(code, std::move(operands), noSignedWrap);
}

ValueId Writer::negate(ValueId condition) {
  const auto known = constantOf(condition);
  return known ? boolean(*known == 0) : apply(Opcode::Not, {condition});
}

ValueId Writer::select(ValueId condition, ValueId ifTrue, ValueId ifFalse) {
  if (const auto known = constantOf(condition)) return *known != 0 ? ifTrue : ifFalse;
  if (same(ifTrue, ifFalse)) return ifTrue;
  if (typeOf(ifTrue) == I1) {
    const auto first = constantOf(ifTrue);
    const auto second = constantOf(ifFalse);
    if (first && second) return first == 1U ? condition : negate(condition);
    if (first) return first == 1U ? apply(Opcode::Or, {condition, ifFalse}) : both(negate(condition), ifFalse);
    if (second) return second == 0U ? apply(Opcode::And, {condition, ifTrue}) : either(negate(condition), ifTrue);
  }
  return apply(Opcode::Select, {condition, ifTrue, ifFalse});
}

ValueId Writer::resize(ValueId value, ScalarType to, bool isUnsigned) {
  const ScalarType from = typeOf(value);
  if (from == to) return value;
  const bool extendsSign = !isUnsigned && from != I1;
  if (const auto known = constantOf(value)) return constant(to, extendsSign ? signExtend(from, *known) : *known);
  if (from > to) return builder().cast(Opcode::Trunc, value, to);
  return builder().cast(extendsSign ? Opcode::SExt : Opcode::ZExt, value, to);
}

ValueId Writer::convert(ValueId value, const Leaf& from, const Leaf& to) {
  if (from.type == to.type) return value;
  if (to.type == I1) {
    if (const auto known = constantOf(value); known && isInteger(from.type)) return boolean(*known != 0);
    return apply(isFloat(from.type) ? Opcode::FNe : Opcode::Ne, {value, constant(from.type, 0)});
  }
  if (isInteger(from.type) && isInteger(to.type)) return resize(value, to.type, from.isUnsigned);
  if (from.type == I1) return builder().cast(Opcode::SIToF, resize(value, I32, true), to.type);
  if (isInteger(from.type)) return builder().cast(from.isUnsigned ? Opcode::UIToF : Opcode::SIToF, value, to.type);
  if (isFloat(to.type)) return builder().cast(Opcode::FConvert, value, to.type);
  // nvcc saturates to 32 bits and then drops the upper ones.
  const ValueId wide = builder().cast(to.isUnsigned ? Opcode::FToUI : Opcode::FToSI, value, std::max(to.type, I32));
  return resize(wide, to.type, to.isUnsigned);
}

ValueId Writer::reinterpret(ValueId value, ScalarType to) {
  if (typeOf(value) == to) return value;
  if (typeOf(value) == I1) return reinterpret(resize(value, I8, true), to);
  if (to == I1) return convert(reinterpret(value, I8), {I8}, {I1});
  if (const auto known = constantOf(value)) return constant(to, *known);
  return builder().cast(Opcode::Bitcast, value, to);
}

void Writer::suggestName(ValueId value, const std::string& name, bool isUnsigned) {
  simt::Value& named = body_.values[value];
  if (name.empty() || constantOf(value) || (renamable_.erase(value) == 0 && !named.name.empty())) return;
  named.name = name;
  named.isUnsigned = isUnsigned;
}

void Writer::refuse(std::string message, std::string workaround) const {
  tilescope::refuse({origin}, std::move(message), std::move(workaround));
}

} // namespace tilescope::frontend
