#include "core/patterns/rotations.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;
using Pair = std::array<ValueId, 2>;

ValueId withoutSign(const Flow& flow, ValueId value) {
  while (flow.definition(value).code == Opcode::FNeg || flow.definition(value).code == Opcode::FConvert)
    value = flow.definition(value).operands[0];
  return value;
}

std::optional<Pair> factorsOf(const Flow& flow, const Op& op) {
  if (op.code != Opcode::FMul && op.code != Opcode::Fma) return std::nullopt;
  const Pair factors{withoutSign(flow, op.operands[0]), withoutSign(flow, op.operands[1])};
  const auto isConstant = [&](ValueId factor) { return floatConstant(flow, factor).has_value(); };
  if (std::ranges::any_of(factors, isConstant) || (!flow.isData(factors[0]) && !flow.isData(factors[1])))
    return std::nullopt;
  return factors;
}

} // namespace

std::vector<Rotation> findRotations(const Flow& flow, const Lineage& lineage) {
  const auto productAt = [&](const Op& op, size_t place) {
    const Op& multiply = flow.definition(withoutSign(flow, op.operands[place]));
    return multiply.code == Opcode::FMul ? factorsOf(flow, multiply) : std::nullopt;
  };
  const auto identities = [&](const Pair& pair) {
    return ValueSet{lineage.identity(pair[0]), lineage.identity(pair[1])};
  };
  std::vector<Rotation> rotations;
  std::map<ValueSet, std::vector<size_t>> byFactors;
  for (const Op* op : flow.ops()) {
    if (op->code != Opcode::FAdd && op->code != Opcode::FSub && op->code != Opcode::Fma) continue;
    const auto first = op->code == Opcode::Fma ? factorsOf(flow, *op) : productAt(*op, 0);
    const auto second = productAt(*op, op->code == Opcode::Fma ? 2 : 1);
    if (!first || !second) continue;
    ValueSet all = identities(*first);
    all.merge(identities(*second));
    if (all.size() != 4) continue;
    Rotation rotation{op, {*first, *second}};
    for (const size_t other : byFactors[all]) {
      const ValueSet theirs = identities(rotations[other].products[0]);
      if (theirs != identities(*first) && theirs != identities(*second))
        rotation.isWhole = rotations[other].isWhole = true;
    }
    flow.spend(byFactors[all].size());
    byFactors[all].push_back(rotations.size());
    rotations.push_back(rotation);
  }
  return rotations;
}

std::vector<const Op*> findButterflies(const Flow& flow, const Lineage& lineage) {
  const auto operandsOf = [&](const Op* op) {
    return ValueSet{lineage.identity(op->operands[0]), lineage.identity(op->operands[1])};
  };
  const auto isData = [&](ValueId value) { return flow.isData(value); };
  // Two products that are added and subtracted are a rotation, one way and the other.
  const auto isProduct = [&](ValueId value) { return factorsOf(flow, flow.definition(value)).has_value(); };
  std::set<ValueSet> sums;
  for (const Op* op : flow.ops())
    if (op->code == Opcode::FAdd && std::ranges::all_of(op->operands, isData) &&
        !std::ranges::all_of(op->operands, isProduct))
      sums.insert(operandsOf(op));
  std::vector<const Op*> butterflies;
  for (const Op* op : flow.ops())
    if (op->code == Opcode::FSub && sums.contains(operandsOf(op))) butterflies.push_back(op);
  return butterflies;
}

} // namespace tilescope::patterns
