#include "core/patterns/traits.h"

#include "core/patterns/memory_links.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

const Flow& withMemoryLinked(Flow& flow, const Indexing& indexing) {
  flow.linkMemory([&](const Access& load) { return feedersOf(flow, indexing, load); });
  return flow;
}

/// Of what is written, and of the data that decides which that is.
Neighbourhood neighbourhoodBehind(const Traits& traits, const Access& write) {
  const Flow& flow = traits.flow;
  std::vector<ValueId> roots = write.written();
  // A vector of plain copies gathers elements, and combines none.
  if (!elementsOf(flow, roots.front()).nearest.empty()) roots.resize(1);
  for (const ValueId value : flow.copies(write.written().front()))
    if (const Op& choice = flow.definition(value); choice.code == Opcode::If || choice.code == Opcode::Select)
      roots.push_back(choice.operands[0]);
  for (const auto& [condition, truth] : write.guards) roots.push_back(condition);
  std::erase_if(roots, [&](ValueId root) { return !flow.isData(root); });
  return neighbourhoodOf(flow, traits.indexing, traits.loadsUnder(roots));
}

std::vector<Sweep> findSweeps(const Traits& traits) {
  std::vector<Sweep> sweeps;
  std::set<const Access*> seen;
  for (const Accumulation& sum : traits.accumulations) {
    std::vector<const Access*> loads = sum.loads;
    for (const Access* load : sum.loads)
      if (load->isShared() && !seen.contains(load))
        std::ranges::copy(elementsOf(traits.flow, load->op->result()).global, std::back_inserter(loads));
    for (const Access* load : loads) {
      if (!seen.insert(load).second) continue;
      Window window = windowOf(traits.flow, traits.indexing, *load, sum.loops);
      if (window.isPatch()) sweeps.push_back({&sum, std::move(window)});
    }
  }
  return sweeps;
}

} // namespace

Traits::Traits(const Kernel& kernel, const Proofs& proved)
    : proofs(proved), flow(kernel), indexing(flow, Indexing::Edges::Ignored),
      accumulations(findAccumulations(withMemoryLinked(flow, indexing), indexing)),
      exchanges(findExchanges(flow, indexing)), reduced(findReduced(flow, indexing, accumulations, exchanges)),
      lineage(flow, indexing, reduced), products(findProducts(flow, indexing, accumulations)),
      rotations(findRotations(flow, lineage)), butterflies(findButterflies(flow, lineage)), sweeps(findSweeps(*this)) {
  for (const Access& write : flow.accesses()) {
    if (write.isLoad() || write.isLocal()) continue;
    neighbourhood = std::max(neighbourhood, neighbourhoodBehind(*this, write));
    if (write.isGlobal()) outputs.push_back({&write, lineage.of(write), loadsUnder(write.written())});
  }
}

const Op* Traits::firstOp(const std::function<bool(const Op&)>& test) const {
  const auto found = std::ranges::find_if(flow.ops(), [&](const Op* op) { return test(*op); });
  return found == flow.ops().end() ? nullptr : *found;
}

const Op* Traits::firstOp(Opcode code) const {
  return firstOp([&](const Op& op) { return op.code == code; });
}

const Op* Traits::firstAccess(const std::function<bool(const Access&)>& test) const {
  flow.spend(flow.accesses().size() / 4);
  const auto found = std::ranges::find_if(flow.accesses(), test);
  return found == flow.accesses().end() ? nullptr : found->op;
}

const Op* Traits::firstOutput(const std::function<bool(const Output&)>& test) const {
  flow.spend(outputs.size());
  const auto found = std::ranges::find_if(outputs, test);
  return found == outputs.end() ? nullptr : found->op();
}

const Op* Traits::firstMarked(Mark mark) const {
  const auto isMarked = [&](const Op& op) {
    return op.regions.empty() && op.code != Opcode::Load && !op.results.empty() && has(op.result(), mark);
  };
  // In a loop, the mark also reaches the ops before the one that sets it, in the next iteration.
  const Op* giver = firstOp([&](const Op& op) {
    return isMarked(op) && std::ranges::none_of(op.operands, [&](ValueId operand) { return has(operand, mark); });
  });
  if (!giver) giver = firstOp([&](const Op& op) { return isMarked(op) && reduced.contains(op.result()); });
  return giver ? giver : firstOp(isMarked);
}

const Exchange* Traits::firstExchange(const std::function<bool(const Exchange&)>& test) const {
  const auto found = std::ranges::find_if(exchanges, test);
  return found == exchanges.end() ? nullptr : &*found;
}

std::vector<const Access*> Traits::loadsUnder(const std::vector<ValueId>& values) const {
  ValueSet behind;
  for (const ValueId value : values)
    if (!behind.contains(value))
      behind.merge(flow.copies(value, [](const Op& op) { return isPure(op.code) || isShuffle(op.code); }));
  return flow.loadsAmong(behind);
}

std::map<ValueId, Polynomial> Traits::dataStrides(const Access& access) const {
  std::map<ValueId, Polynomial> strides;
  const Polynomial index = indexing.atStart(indexOf(access));
  for (const ValueId atom : index.atoms())
    if (flow.isData(atom)) strides.emplace(atom, Indexing::stride(index, atom));
  return strides;
}

bool Traits::picksRow(const Access& access) const {
  if (access.space == MemorySpace::Texture) return false;
  return std::ranges::any_of(dataStrides(access), [&](const auto& picked) {
    const auto& [atom, stride] = picked;
    const Polynomial rest = indexing.atStart(indexOf(access)) - stride * indexing.of(atom);
    const bool hasColumn =
        std::ranges::any_of(rest.atoms(),
                            [&](ValueId other) { return !flow.isUniform(other) && !flow.isData(other); }) ||
        std::ranges::any_of(indexOf(access).atoms(), [&](ValueId other) { return flow.counter(other); });
    return hasColumn && indexing.isFixed(stride) && std::abs(stride.asConstant().value_or(2)) > 1;
  });
}

bool Traits::isInRaggedLoop(const Access& access) const {
  return std::ranges::any_of(access.loops, [&](const Op* loop) {
    const auto span = indexing.spanOf(loop);
    return span && indexing.usesData(span->extent());
  });
}

} // namespace tilescope::patterns
