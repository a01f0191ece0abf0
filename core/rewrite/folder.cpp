#include "core/rewrite/folder.h"

#include "core/simt/typing.h"

#include <algorithm>

namespace tilescope::rewrite {

using namespace simt;

ValueId Arithmetic::constant(ScalarType type, uint64_t bits) {
  return make({.code = Opcode::Const, .bits = truncateBits(type, bits)}, type);
}

ValueId Arithmetic::apply(Opcode code, std::vector<ValueId> operands) {
  const ScalarType result = isComparison(code) ? ScalarType::I1 : typeOf(operands.back());
  return make({.code = code, .operands = std::move(operands)}, result);
}

ValueId Arithmetic::cast(Opcode code, ValueId value, ScalarType to) {
  return typeOf(value) == to ? value : make({.code = code, .operands = {value}}, to);
}

ValueId Arithmetic::build(const analysis::Polynomial& polynomial) {
  const ScalarType type = polynomial.type();
  // As people write indices: what is added before what is subtracted, and the largest stride first.
  std::vector<std::pair<analysis::Polynomial::Monomial, int64_t>> terms(polynomial.terms().begin(),
                                                                        polynomial.terms().end());
  std::ranges::sort(terms, std::greater(), [](const auto& term) {
    return std::tuple(term.second > 0, term.first.size(), term.second, term.first);
  });
  std::optional<ValueId> sum;
  for (const auto& [monomial, coefficient] : terms) {
    const bool subtracts = sum && coefficient < 0;
    const auto factor = subtracts ? -static_cast<uint64_t>(coefficient) : static_cast<uint64_t>(coefficient);
    std::optional<ValueId> product;
    for (const ValueId atom : monomial) product = product ? apply(Opcode::Mul, {*product, atom}) : atom;
    if (product && !sum && coefficient == -1)
      product = apply(Opcode::Neg, {*product});
    else
      product = product ? apply(Opcode::Mul, {*product, constant(type, factor)}) : constant(type, factor);
    sum = sum ? apply(subtracts ? Opcode::Sub : Opcode::Add, {*sum, *product}) : product;
  }
  return sum ? *sum : constant(type, 0);
}

} // namespace tilescope::rewrite
