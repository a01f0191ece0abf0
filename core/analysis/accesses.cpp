#include "core/analysis/accesses.h"

#include <algorithm>

namespace tilescope::analysis {

using namespace simt;

bool ordersThreads(const Op& op) {
  return info(op.code).effect == Effect::BlockSync || op.code == Opcode::WarpBarrier || op.code == Opcode::Fence ||
         op.isVolatile;
}

bool exchangesValues(const Op& op) { return info(op.code).effect == Effect::WarpSync || crossesLanes(op.code); }

bool differInResidue(const Polynomial& a, const Polynomial& b) {
  uint64_t steps = 0;
  for (const Polynomial* index : {&a, &b})
    for (const auto& [monomial, coefficient] : index->terms())
      if (!monomial.empty()) steps |= static_cast<uint64_t>(coefficient);
  const uint64_t period = steps & -steps;
  return period > 1 && static_cast<uint64_t>(a.constantTerm() - b.constantTerm()) % period != 0;
}

std::vector<const Op*> commonLoops(const Access& a, const Access& b) {
  std::vector<const Op*> loops;
  for (size_t depth = 0; depth < std::min(a.path.size(), b.path.size()); ++depth)
    if (a.path[depth].op == b.path[depth].op && isLoop(a.path[depth].op->code)) loops.push_back(a.path[depth].op);
  return loops;
}

Accesses::Accesses(const Kernel& kernel, const Facts& facts)
    : kernel_(kernel), facts_(facts), accesses_(kernel.buffers.size()), scopes_(kernel.values.size()),
      used_(kernel.values.size()) {
  collect(kernel.region);
}

bool Accesses::isWritten(int buffer) const {
  return std::ranges::any_of(accesses_[buffer], [](const Access& access) { return writesMemory(access.op->code); });
}

void Accesses::collect(const Region& region) {
  for (const ValueId argument : region.arguments) scopes_[argument] = path_;
  for (const Op& op : region.ops) {
    for (const ValueId operand : op.operands) used_[operand] = true;
    for (const ValueId result : op.results) scopes_[result] = path_;
    hasFence_ |= op.code == Opcode::Fence;
    if (ordersThreads(op)) ++syncs_;
    if (exchangesValues(op)) ++exchanges_;
    if (accessesMemory(op.code))
      accesses_[op.target].push_back({&op, path_, position_++, syncs_, exchanges_, facts_.polynomial(op.index())});
    for (const Region& nested : op.regions) {
      path_.push_back({&op, &nested});
      collect(nested);
      path_.pop_back();
    }
  }
}

bool Accesses::commute(const Op& a, const Op& b) const {
  return a.code == Opcode::Atomic && b.code == Opcode::Atomic && a.combiner == b.combiner && !used_[a.result()] &&
         !used_[b.result()];
}

bool Accesses::iterationsAreApart(const Op& loop, const Access& a, const Access& b) const {
  if (loop.code != Opcode::For || a.index.type() != b.index.type()) return false;
  const auto first = splitByLoop(loop, a.index);
  const auto second = splitByLoop(loop, b.index);
  if (!first || !second || first->perCount != second->perCount) return false;
  const auto offset = facts_.exactRange(first->invariant - second->invariant);
  if (!offset) return false;
  const Range spread = *offset + first->withinIteration - second->withinIteration;
  const Wide move = std::max<Wide>(facts_.range(loop.operands[2]).low, 1) * first->perCount;
  return spread.within({1 - move, move - 1});
}

std::optional<Accesses::LoopIndex> Accesses::splitByLoop(const Op& loop, const Polynomial& index) const {
  const ValueId counter = loop.regions.front().arguments.front();
  int64_t coefficient = 0;
  Polynomial invariant(index.type());
  Polynomial varying(index.type());
  for (const auto& [monomial, factor] : index.terms()) {
    if (monomial.size() == 1 && standsFor(monomial.front(), counter)) {
      coefficient += factor;
      continue;
    }
    const bool inside = std::ranges::any_of(monomial, [&](ValueId atom) { return variesIn(atom, loop); });
    (inside ? varying : invariant).add(monomial, factor);
  }
  const auto withinIteration = facts_.exactRange(varying);
  if (coefficient <= 0 || !withinIteration) return std::nullopt;
  return LoopIndex{coefficient, invariant, *withinIteration};
}

bool Accesses::standsFor(ValueId atom, ValueId counter) const {
  return atom == counter || (facts_.isDefinedBy(atom, Opcode::Trunc) &&
                             facts_.definition(atom).operands[0] == counter && kernel_.typeOf(atom) == ScalarType::I32);
}

bool Accesses::variesIn(ValueId value, const Op& loop) const {
  const Op& definition = facts_.definition(value);
  if (isPure(definition.code) && definition.operands.empty()) return false;
  return std::ranges::find(scopes_[value], &loop, &Enclosing::op) != scopes_[value].end();
}

} // namespace tilescope::analysis
