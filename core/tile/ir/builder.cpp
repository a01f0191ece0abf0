#include "core/tile/ir/builder.h"

#include "core/base/diagnostic.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <cmath>
#include <utility>

namespace tilescope::tile {

bool hasLiteral(DType dtype, uint64_t bits) {
  const ScalarTypeInfo& type = info(dtype.scalar);
  if (isInteger(type.type)) return true;
  const double value = decodeFloat(type.type, bits);
  if (!std::isnan(value)) return type.type != ScalarType::F64 || static_cast<float>(value) == value;
  const uint64_t quietNan = ((uint64_t{2} << type.exponentBits) - 1) << (type.bits - type.exponentBits - 2);
  return bits == quietNan;
}

std::optional<uint64_t> Builder::constantBits(ValueId value) const {
  const Op* definition = definitionOf(value);
  return definition != nullptr && definition->code == Opcode::Const ? std::optional(definition->bits) : std::nullopt;
}

const Op* Builder::definitionOf(ValueId value) const {
  const auto found = definitions_.find(value);
  return found == definitions_.end() ? nullptr : &found->second;
}

ValueId Builder::addValue(Type type, std::string name) {
  body_.values.push_back({std::move(type), std::move(name)});
  return static_cast<ValueId>(body_.values.size() - 1);
}

ValueId Builder::suggestName(ValueId value, const std::string& name) {
  const auto bits = constantBits(value);
  if (body_.values[value].name.empty() && !(bits && hasLiteral(dtypeOf(value), *bits))) body_.values[value].name = name;
  return value;
}

void Builder::within(Region& region, const std::function<void()>& build) {
  const size_t scope = known_.enter();
  const Origins outerOrigins = origins;
  Region* outer = std::exchange(region_, &region);
  build();
  region_ = outer;
  origins = outerOrigins;
  known_.leave(scope);
}

void Builder::append(Op op) {
  if (op.code != Opcode::Const || !hasLiteral(dtypeOf(op.result()), op.bits)) op.origins = origins;
  region_->ops.push_back(std::move(op));
}

ValueId Builder::append(Op op, Type result) {
  std::vector<int64_t> layout(op.order.begin(), op.order.end());
  // Two constants may be equal by chance, and a reader may change one.
  for (const Dim& dim : result.shape)
    layout.push_back(!dim.name.empty() ? static_cast<int64_t>(std::hash<std::string>()(dim.name)) : dim.extent);
  Key key{op.code, result.dtype.scalar, result.dtype.isUnsigned, layout, op.operands, op.bits, op.target,
          op.axis, op.combiner};
  if (const ValueId* known = isPure(op.code) ? known_.find(key) : nullptr) return *known;
  const ValueId value = addValue(std::move(result));
  op.results = {value};
  append(std::move(op));
  if (const Op& appended = region_->ops.back(); isPure(appended.code)) {
    known_.insert(std::move(key), value);
    definitions_[value] = appended;
  }
  return value;
}

ValueId Builder::constant(DType dtype, uint64_t bits, Shape shape) {
  return append({.code = Opcode::Const, .bits = truncateBits(dtype.scalar, bits)}, {dtype, std::move(shape)});
}

ValueId Builder::apply(Opcode code, std::vector<ValueId> operands) {
  Type result{dtypeOf(operands.back()), {}};
  for (const ValueId operand : operands) {
    const auto shape = broadcastShapes(result.shape, typeOf(operand).shape);
    if (!shape) throw InternalError("the operands of " + std::string(info(code).name) + " do not broadcast");
    result.shape = *shape;
  }
  const bool isLogic = code == Opcode::And && result.dtype == boolType;
  const bool isSum = code == Opcode::Add && isInteger(result.dtype.scalar);
  if (isLogic || isSum || (code == Opcode::Mul && isInteger(result.dtype.scalar)))
    for (const int side : {0, 1})
      if (constantBits(operands[side]) == (isSum ? 0 : 1)) return broadcast(operands[1 - side], result.shape);
  if (isLogic && operands[0] == operands[1]) return operands[0];
  if (code == Opcode::Where && constantBits(operands[0]) == 1) return broadcast(operands[1], result.shape);
  if (code == Opcode::Where && result.dtype == boolType && constantBits(operands[2]) == 0)
    return broadcast(apply(Opcode::And, {operands[0], operands[1]}), result.shape);
  if (info(code).signature == Signature::Compare) result.dtype = boolType;
  return append({.code = code, .operands = std::move(operands)}, std::move(result));
}

ValueId Builder::convert(ValueId value, DType to) {
  const Type from = typeOf(value);
  if (from.dtype == to) return value;
  if (const auto bits = constantBits(value); bits && isInteger(from.dtype.scalar) && isInteger(to.scalar)) {
    const bool isSigned = !from.dtype.isUnsigned && from.dtype != boolType;
    return constant(to, isSigned ? static_cast<uint64_t>(signExtend(from.dtype.scalar, *bits)) : *bits, from.shape);
  }
  return append({.code = Opcode::AsType, .operands = {value}}, {to, from.shape});
}

ValueId Builder::bitcast(ValueId value, DType to) {
  if (dtypeOf(value) == to) return value;
  return append({.code = Opcode::Bitcast, .operands = {value}}, {to, typeOf(value).shape});
}

ValueId Builder::broadcast(ValueId value, const Shape& shape) {
  if (typeOf(value).shape == shape) return value;
  if (const auto bits = constantBits(value)) return constant(dtypeOf(value), *bits, shape);
  return append({.code = Opcode::Broadcast, .operands = {value}}, {dtypeOf(value), shape});
}

ValueId Builder::reshape(ValueId value, const Shape& shape) {
  if (typeOf(value).shape == shape) return value;
  if (const auto bits = constantBits(value)) return constant(dtypeOf(value), *bits, shape);
  return append({.code = Opcode::Reshape, .operands = {value}}, {dtypeOf(value), shape});
}

ValueId Builder::permute(ValueId value, const std::vector<int>& from, const std::vector<int>& to) {
  std::vector<int> order;
  order.reserve(to.size());
  for (const int label : to) order.push_back(static_cast<int>(std::ranges::find(from, label) - from.begin()));
  if (const Op* earlier = definitionOf(value); earlier != nullptr && earlier->code == Opcode::Permute) {
    value = earlier->operands.front();
    for (int& dimension : order) dimension = earlier->order[dimension];
  }
  if (std::ranges::is_sorted(order)) return value;
  Type type{dtypeOf(value), {}};
  for (const int dimension : order) type.shape.push_back(typeOf(value).shape[dimension]);
  return append({.code = Opcode::Permute, .operands = {value}, .order = std::move(order)}, std::move(type));
}

ValueId Builder::reduce(ValueId value, Opcode combiner, int axis, bool keepsNan) {
  Type result = typeOf(value);
  result.shape.erase(result.shape.begin() + axis);
  return append({.code = Opcode::Reduce, .operands = {value}, .axis = axis, .combiner = combiner, .keepsNan = keepsNan},
                std::move(result));
}

ValueId Builder::slice(ValueId value, int axis, ValueId position) {
  Type result = typeOf(value);
  result.shape[axis] = {};
  std::vector<ValueId> operands(result.shape.size() + 1, int32(0));
  operands.front() = value;
  operands[axis + 1] = position;
  return append({.code = Opcode::Extract, .operands = std::move(operands)}, std::move(result));
}

/// ct.cat joins only two at a time.
ValueId Builder::join(std::vector<ValueId> parts, std::optional<int> axis) {
  const int along = axis.value_or(static_cast<int>(typeOf(parts.front()).shape.size()) - 1);
  for (; parts.size() > 1; parts.resize(parts.size() / 2))
    for (size_t at = 0; at < parts.size() / 2; ++at) {
      Type joined = typeOf(parts[2 * at]);
      joined.shape[along].extent *= 2;
      parts[at] = append({.code = Opcode::Cat, .operands = {parts[2 * at], parts[2 * at + 1]}, .axis = along}, joined);
    }
  return parts.front();
}

ValueId Builder::repeat(Op op, std::vector<ValueId> operands, Shape shape) {
  const Value first = body_.values[op.result()];
  const Origins present = std::exchange(origins, op.origins);
  op.operands = std::move(operands);
  const ValueId again = append(std::move(op), {first.type.dtype, std::move(shape)});
  origins = present;
  return suggestName(again, first.name);
}

void Builder::yield(std::vector<ValueId> values) { append({.code = Opcode::Yield, .operands = std::move(values)}); }

std::vector<ValueId> Builder::branch(ValueId condition, const std::function<std::vector<ValueId>(bool)>& arm,
                                     std::string comment) {
  if (constantBits(condition) == 1) return arm(true);
  Op op{.code = Opcode::If, .operands = {condition}, .regions = {{}, {}}, .text = std::move(comment)};
  for (const bool taken : {true, false}) within(BranchView(op).arm(taken), [&] { yield(arm(taken)); });
  for (const ValueId yielded : BranchView(op).yielded(true)) op.results.push_back(addValue(typeOf(yielded)));
  std::vector<ValueId> results = op.results;
  append(std::move(op));
  return results;
}

void Builder::onlyIf(ValueId condition, const std::function<void()>& build) {
  branch(condition, [&](bool taken) {
    if (taken) build();
    return std::vector<ValueId>{};
  });
}

std::vector<ValueId> Builder::countedLoop(const CountedLoop& loop, const LoopBody& body) {
  Op op{.code = Opcode::For, .operands = {loop.start, loop.end, loop.step}, .regions = {{}}};
  op.operands.insert(op.operands.end(), loop.initial.begin(), loop.initial.end());
  const ValueId counter = addValue(typeOf(loop.start), loop.counterName);
  std::vector<ValueId> carried;
  for (size_t at = 0; at < loop.initial.size(); ++at) {
    carried.push_back(addValue(typeOf(loop.initial[at]), loop.names[at]));
    op.results.push_back(addValue(typeOf(loop.initial[at]), loop.names[at]));
  }
  Region& region = op.regions.front();
  region.arguments = carried;
  region.arguments.insert(region.arguments.begin(), counter);
  within(region, [&] {
    const Origins header = origins;
    std::vector<ValueId> next = body(counter, carried);
    origins = header;
    yield(std::move(next));
  });
  std::vector<ValueId> results = op.results;
  append(std::move(op));
  return results;
}

} // namespace tilescope::tile
