#include "core/patterns/products.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

bool hasOneDataOperand(const Flow& flow, const Op& op) {
  return flow.isData(op.operands[0]) != flow.isData(op.operands[1]);
}

bool keepsElement(const Flow& flow, const Op& op) {
  switch (op.code) {
  case Opcode::FNeg:
  case Opcode::Or:
  case Opcode::ShuffleIndex: return true;
  case Opcode::FMul: return hasOneDataOperand(flow, op);
  case Opcode::And:
  case Opcode::Shl:
  case Opcode::LShr:
  case Opcode::AShr: return flow.constant(op.operands[1]).has_value();
  default: return false;
  }
}

bool spanTwoIndices(const Flow& flow, const Indexing& indexing, const Accumulation& sum,
                    const std::vector<const Access*>& left, const std::vector<const Access*>& right) {
  if (left.empty() || right.empty()) return false;
  // Both tiles may lie in one shared array, which then has both global loads behind it.
  const auto differ = [](const ValueSet& first, const ValueSet& second) {
    return !std::ranges::includes(first, second) && !std::ranges::includes(second, first);
  };
  // The loop of a triangular matrix multiply starts at one of the coordinates, which is then in both. A thread that
  // computes a whole row has a counter for a coordinate.
  const auto besideDepth = [&](const Access& load) {
    ValueSet atoms;
    for (const ValueId atom : indexing.of(load).atoms())
      if (const Counter* counter = flow.counter(atom);
          counter ? std::ranges::count(sum.loops, counter->loop) == 0 : !flow.isUniform(atom))
        atoms.insert(atom);
    return atoms;
  };
  return differ(indexing.coordinatesOf(*left.front()), indexing.coordinatesOf(*right.back())) ||
         (sum.loops.size() == 1 && std::ranges::count(sum.loads, left.front()) > 0 && left.front()->isGlobal() &&
          differ(besideDepth(*left.front()), besideDepth(*right.back())));
}

/// A factor may also be decoded from a narrow integer, or have a zero point taken off.
Elements factorOf(const Flow& flow, ValueId value) {
  Elements elements = elementsOf(flow, value);
  if (!elements.nearest.empty()) return elements;
  if (const Op& op = flow.definition(value); op.code == Opcode::Sub && !flow.isData(op.operands[1]))
    return elementsOf(flow, op.operands[0]);
  const auto isArithmetic = [](const Op& op) { return isPure(op.code); };
  for (const ValueId step : flow.copies(value, isArithmetic))
    if (const Op& op = flow.definition(step);
        (op.code == Opcode::SIToF || op.code == Opcode::UIToF) && flow.isData(step)) {
      const std::vector<const Access*> codes = flow.loadsAmong(flow.copies(step, isArithmetic));
      if (!codes.empty()) return elementsOf(flow, codes.front()->op->result());
    }
  return elements;
}

} // namespace

Elements elementsOf(const Flow& flow, ValueId value) {
  const auto keeps = [&](const Op& op) { return keepsElement(flow, op); };
  const auto keepsOrStages = [&](const Op& op) {
    return keeps(op) || (op.code == Opcode::Load && flow.loadOf(op.result())->isShared());
  };
  Elements elements{flow.loadsAmong(flow.copies(value, keeps))};
  const bool isStaged = std::ranges::any_of(elements.nearest, &Access::isShared);
  elements.global = isStaged ? flow.loadsAmong(flow.copies(value, keepsOrStages)) : elements.nearest;
  std::erase_if(elements.global, [](const Access* load) { return !load->isGlobal(); });
  return elements;
}

std::vector<const Op*> multipliesIn(const Flow& flow, ValueId value) {
  const auto distributes = [&](const Op& op) {
    return op.code == Opcode::FAdd || op.code == Opcode::Add || op.code == Opcode::FSub ||
           (op.code == Opcode::FMul && hasOneDataOperand(flow, op));
  };
  std::vector<const Op*> multiplies;
  for (const ValueId term : flow.copies(value, distributes)) {
    const Op& op = flow.definition(term);
    const bool isMultiply = op.code == Opcode::FMul || op.code == Opcode::Mul || op.code == Opcode::Fma;
    if (isMultiply && flow.isData(op.operands[0]) && flow.isData(op.operands[1])) multiplies.push_back(&op);
  }
  return multiplies;
}

std::vector<Product> findProducts(const Flow& flow, const Indexing& indexing, const std::vector<Accumulation>& sums) {
  constexpr size_t enough = 24; // An unrolled kernel has hundreds, all alike.
  std::vector<Product> products;
  for (const Accumulation& sum : sums) {
    if (sum.kind != Combining::Sum || products.size() == enough) continue;
    for (const Op* multiply : sum.op->code == Opcode::Fma ? std::vector{sum.op} : multipliesIn(flow, sum.terms[0])) {
      Product product{&sum, {factorOf(flow, multiply->operands[0]), factorOf(flow, multiply->operands[1])}};
      const auto& [left, right] = product.factors;
      if (left.nearest.empty() || right.nearest.empty() || multiply->operands[0] == multiply->operands[1]) continue;
      product.hasTwoFreeIndices = spanTwoIndices(flow, indexing, sum, left.global, right.global) ||
                                  spanTwoIndices(flow, indexing, sum, left.nearest, right.nearest);
      products.push_back(std::move(product));
      break;
    }
  }
  return products;
}

} // namespace tilescope::patterns
