#include "core/patterns/traits.h"

#include "core/patterns/folds.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// Whether one trip moves the index as far as the step to the next thread does.
bool overlapsNeighbour(const Traits& traits, const Polynomial& index, const Op* loop) {
  const Polynomial perTrip = traits.indexing.stridePerTrip(index, loop);
  const Polynomial first = traits.indexing.atStart(index);
  return !isZero(perTrip) && std::ranges::any_of(first.atoms(), [&](ValueId atom) {
    const Polynomial perThread = Indexing::stride(first, atom);
    return traits.flow.variesByThread(atom) && !traits.flow.isData(atom) &&
           (perThread == perTrip || isZero(perThread + perTrip));
  });
}

bool slides(const Traits& traits, const Access& load, const std::vector<const Op*>& loops) {
  const Polynomial& index = traits.indexing.of(load);
  std::set<Polynomial> directions;
  ValueSet coordinates{load.op->index()};
  for (const ValueId atom : index.atoms()) {
    const Counter* counter = traits.flow.counter(atom);
    if (counter && std::ranges::count(loops, counter->loop) > 0) directions.insert(Indexing::stride(index, atom));
    // What is clamped or wrapped: `x + k` in `min(x + k, width - 1)`.
    if (!counter && !traits.flow.isData(atom)) coordinates.merge(traits.flow.sources({atom}));
  }
  for (const Op* loop : loops)
    for (const ValueId coordinate : coordinates)
      if (overlapsNeighbour(traits, traits.indexing.of(coordinate), loop)) return true;
  return directions.size() > 1 && load.isGlobal() && traits.exchanges.empty();
}

} // namespace

Traits::Traits(const Kernel& kernel)
    : flow(kernel), indexing(flow), accumulations(findAccumulations(flow, indexing)),
      products(findProducts(flow, indexing, accumulations)), exchanges(findExchanges(flow, indexing)) {
  for (const Access& access : flow.accesses())
    if (access.isGlobal() && !access.isLoad()) outputs.push_back(&access);
}

const Op* Traits::firstOp(const std::function<bool(const Op&)>& test) const {
  const auto found = std::ranges::find_if(flow.ops(), [&](const Op* op) { return test(*op); });
  return found == flow.ops().end() ? nullptr : *found;
}

const Op* Traits::firstAccess(const std::function<bool(const Access&)>& test) const {
  flow.spend(flow.accesses().size());
  const auto found = std::ranges::find_if(flow.accesses(), test);
  return found == flow.accesses().end() ? nullptr : found->op;
}

const Op* Traits::slidingWindow() const {
  for (const Accumulation& sum : accumulations) {
    // Only the loops in which every load moves are summed over; the others pick which result is computed.
    std::vector<const Op*> loops = sum.loads.front()->loops;
    std::erase_if(loops, [&](const Op* loop) {
      const auto isFixed = [&](const Access* load) { return !movesWith(flow, indexing, *load, loop); };
      const auto movesOutput = [&](const Access* output) { return movesWith(flow, indexing, *output, loop); };
      return std::ranges::any_of(sum.loads, isFixed) || std::ranges::any_of(outputs, movesOutput);
    });
    for (const Access* load : sum.loads)
      if (slides(*this, *load, loops)) return load->op;
  }
  return nullptr;
}

const Op* Traits::summedExponential() const {
  const ValueSet folds = folded();
  for (const ValueId value : flow.sources({folds.begin(), folds.end()})) {
    const Op& op = flow.definition(value);
    if (op.code != Opcode::Exp && op.code != Opcode::Exp2) continue;
    if (std::ranges::any_of(flow.sources(op.operands, folds), [&](ValueId input) { return folds.contains(input); }))
      return &op;
  }
  return nullptr;
}

ValueSet Traits::folded() const {
  ValueSet results;
  for (const Accumulation& sum : accumulations) results.insert(sum.result);
  for (const Exchange& exchange : exchanges) results.insert(exchange.op->result());
  return results;
}

} // namespace tilescope::patterns
