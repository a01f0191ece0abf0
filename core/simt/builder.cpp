#include "core/simt/builder.h"

#include "core/base/diagnostic.h"
#include "core/simt/typing.h"

namespace tilescope::simt {

Builder::Builder(Body& body, Region& region, Origins origins)
    : origins(std::move(origins)), body_(&body), region_(&region) {}

Op& Builder::append(Op op) {
  if (const auto fault = typeFault(*body_, op)) throw InternalError(*fault);
  if (op.origins.empty()) op.origins = origins;
  return region_->ops.emplace_back(std::move(op));
}

ValueId Builder::append(Op op, ScalarType result) {
  op.results = {body_->addValue({result})};
  return append(std::move(op)).result();
}

ValueId Builder::constant(ScalarType type, uint64_t bits) {
  return append({.code = Opcode::Const, .bits = truncateBits(type, bits)}, type);
}

ValueId Builder::index(int axis) { return append({.code = Opcode::Index, .target = axis}, ScalarType::I32); }

ValueId Builder::apply(Opcode code, std::vector<ValueId> operands, bool noSignedWrap) {
  const ScalarType result = isComparison(code) ? ScalarType::I1 : typeOf(operands.back());
  return append({.code = code, .operands = std::move(operands), .noSignedWrap = noSignedWrap}, result);
}

ValueId Builder::cast(Opcode code, ValueId value, ScalarType to) {
  return append({.code = code, .operands = {value}}, to);
}

ValueId Builder::load(int buffer, ScalarType type, ValueId index, ValueId predicate) {
  return append({.code = Opcode::Load, .operands = {index, predicate}, .target = buffer}, type);
}

void Builder::store(int buffer, ValueId index, ValueId predicate, ValueId value) {
  append({.code = Opcode::Store, .operands = {index, predicate, value}, .target = buffer});
}

void Builder::yield(std::vector<ValueId> values) { append({.code = Opcode::Yield, .operands = std::move(values)}); }

} // namespace tilescope::simt
