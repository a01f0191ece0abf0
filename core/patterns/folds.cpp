#include "core/patterns/folds.h"

#include "core/simt/combiner.h"

#include <algorithm>
#include <bit>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr size_t minUnrolledSteps = 3;

bool combines(const Op& op) { return isCombiner(op.code) || op.code == Opcode::Fma; }

/// The counters that an index is computed from, but not those that only start them.
std::vector<const Counter*> countersIn(const Flow& flow, const Indexing& indexing, ValueId index) {
  std::vector<const Counter*> found;
  std::vector<ValueId> work = indexing.of(index).atoms();
  for (ValueSet seen; !work.empty();) {
    const ValueId value = work.back();
    work.pop_back();
    flow.spend(1);
    if (!seen.insert(value).second) continue;
    const Op& op = flow.definition(value);
    if (const Counter* counter = flow.counter(value))
      found.push_back(counter);
    else if (!isLoop(op.code))
      std::ranges::copy(op.operands, std::back_inserter(work));
  }
  return found;
}

/// Whether the value is read from memory at an address to which `result` is written back in a loop that keeps it.
bool isRunningElement(const Flow& flow, const Indexing& indexing, ValueId value, ValueId result) {
  const Access* load = flow.loadOf(value);
  if (!load || std::ranges::all_of(load->loops, [&](const Op* loop) { return movesWith(flow, indexing, *load, loop); }))
    return false;
  flow.spend(flow.accesses().size());
  return std::ranges::any_of(flow.accesses(), [&](const Access& store) {
    return store.op->code == Opcode::Store && store.op->target == load->op->target &&
           indexing.of(store) == indexing.of(*load) && flow.copies(store.written().front()).contains(result);
  });
}

/// `terms` are what may be new in each trip, and `running` what may hold the result so far.
std::optional<Accumulation> accumulationOf(const Flow& flow, const Indexing& indexing, const Op& op, ValueId result,
                                           ValueId running, const std::vector<ValueId>& terms) {
  const ValueSet before = flow.copies(running, combines);
  if (!before.contains(result) && !isRunningElement(flow, indexing, running, result)) return std::nullopt;
  Accumulation sum{&op, result};
  sum.isInArray = flow.loadOf(running) && flow.loadOf(running)->isLocal();
  const auto isArithmetic = [&](const Op& inner) { return isPure(inner.code) && &inner != &op; };
  ValueSet behind;
  for (const ValueId term : terms) behind.merge(flow.copies(term, isArithmetic));
  for (const Access* load : flow.loadsAmong(behind)) {
    const auto counters = countersIn(flow, indexing, load->op->index());
    const auto steps = [](const Counter* counter) { return counter->motion == Counter::Motion::Steps; };
    if (std::ranges::any_of(counters, steps) && !load->loops.empty()) sum.loads.push_back(load);
  }
  // Loads of an earlier loop are behind the term only through what that loop computed.
  const auto isHere = [&](const Access* load) { return load->isIn(flow.loopOf(result)); };
  if (std::ranges::any_of(sum.loads, isHere)) std::erase_if(sum.loads, std::not_fn(isHere));
  return sum.loads.empty() ? std::nullopt : std::optional(sum);
}

/// The ways to read an op's result as (running value, new terms). `if (x > peak) peak = x` is one.
std::vector<std::pair<ValueId, std::vector<ValueId>>> readings(const Flow& flow, const Op& op, size_t place) {
  const std::vector<ValueId>& in = op.operands;
  if (op.code == Opcode::Fma) return {{in[2], {in[0], in[1]}}};
  if (op.code == Opcode::FSub) return {{in[0], {in[1]}}};
  if (isCombiner(op.code)) return {{in[0], {in[1]}}, {in[1], {in[0]}}};
  if ((op.code != Opcode::Select && op.code != Opcode::If) || !flow.isData(in[0])) return {};
  const auto arm = [&](int side) {
    return op.code == Opcode::If ? op.regions[side].ops.back().operands[place] : in[side + 1];
  };
  return {{arm(0), {arm(1)}}, {arm(1), {arm(0)}}};
}

/// The coordinates of the grid in an index: its atoms that differ between threads or blocks.
ValueSet coordinatesOf(const Flow& flow, const Indexing& indexing, const Access& access) {
  ValueSet coordinates;
  for (const ValueId atom : indexing.atStart(indexing.of(access)).atoms())
    if (!flow.isUniform(atom)) coordinates.insert(atom);
  return coordinates;
}

bool findFactor(const Flow& flow, ValueId value, Product& product, int side) {
  const std::vector<const Access*> direct = flow.loadsAmong(flow.copies(value));
  std::vector<const Access*> behind =
      flow.loadsAmong(flow.copies(value, [](const Op& op) { return op.code == Opcode::Load; }));
  std::erase_if(behind, [](const Access* load) { return !load->isGlobal(); });
  if (direct.empty() || behind.empty()) return false;
  product.factors[side] = direct.front();
  // Both tiles may lie in one shared array, which then has both global loads behind it.
  product.globals[side] = side == 0 ? behind.front() : behind.back();
  return true;
}

std::optional<Exchange> shuffleExchange(const Flow& flow, const Indexing& indexing, const Op& op, bool isOneOfMany) {
  const auto counters = countersIn(flow, indexing, op.operands[2]);
  if (op.code == Opcode::ShuffleIndex || (counters.empty() && !isOneOfMany)) return std::nullopt;
  return Exchange{&op, op.code == Opcode::ShuffleUp,
                  !counters.empty() && counters.front()->motion == Counter::Motion::Doubles};
}

/// A load from an array at some distance from where what is made of it is stored back.
void findMemoryExchanges(const Flow& flow, const Indexing& indexing, const Access& store, std::vector<Exchange>& rolled,
                         std::map<int64_t, Exchange>& unrolled) {
  const auto isArithmetic = [](const Op& op) { return isPure(op.code); };
  for (const Access* load : flow.loadsAmong(flow.copies(store.written().front(), isArithmetic))) {
    if (load->op->target != store.op->target) continue;
    const Polynomial distance = indexing.of(*load) - indexing.of(store);
    if (const auto fixed = distance.asConstant()) {
      if (store.isShared() && std::has_single_bit(static_cast<uint64_t>(std::abs(*fixed))))
        unrolled.emplace(std::abs(*fixed), Exchange{load->op, *fixed < 0});
      continue;
    }
    for (const ValueId atom : distance.atoms())
      for (const Counter* counter : countersIn(flow, indexing, atom))
        if (counter->motion != Counter::Motion::Steps && store.isIn(counter->loop))
          rolled.push_back({load->op, Indexing::stride(distance, atom).constantTerm() < 0,
                            counter->motion == Counter::Motion::Doubles});
  }
}

} // namespace

bool movesWith(const Flow& flow, const Indexing& indexing, const Access& access, const Op* loop) {
  return std::ranges::any_of(countersIn(flow, indexing, access.op->index()),
                             [&](const Counter* counter) { return counter->loop == loop; });
}

std::vector<Accumulation> findAccumulations(const Flow& flow, const Indexing& indexing) {
  std::vector<Accumulation> sums;
  for (const Op* op : flow.ops())
    for (size_t place = 0; place < op->results.size(); ++place) {
      const ValueId result = op->results[place];
      if (!flow.loopOf(result) || !flow.isData(result)) continue;
      for (const auto& [running, terms] : readings(flow, *op, place)) {

        if (auto sum = accumulationOf(flow, indexing, *op, result, running, terms)) {
          sums.push_back(std::move(*sum));
          break;
        }
      }
    }
  return sums;
}

std::vector<Product> findProducts(const Flow& flow, const Indexing& indexing, const std::vector<Accumulation>& sums) {
  std::vector<Product> products;
  for (const Accumulation& sum : sums) {
    std::vector<const Op*> multiplies;
    if (sum.op->code == Opcode::Fma) multiplies.push_back(sum.op);
    if (sum.op->code == Opcode::FAdd || sum.op->code == Opcode::Add || sum.op->code == Opcode::FSub)
      for (const ValueId operand : sum.op->operands)
        for (const ValueId term : flow.copies(operand))
          if (const Op& op = flow.definition(term); op.code == Opcode::FMul || op.code == Opcode::Mul)
            multiplies.push_back(&op);
    for (const Op* multiply : multiplies) {
      Product product{sum};
      if (!findFactor(flow, multiply->operands[0], product, 0) || !findFactor(flow, multiply->operands[1], product, 1))
        continue;
      if (product.factors[0]->loops.empty() || product.factors[1]->loops.empty()) continue;
      const ValueSet first = coordinatesOf(flow, indexing, *product.globals[0]);
      const ValueSet second = coordinatesOf(flow, indexing, *product.globals[1]);
      product.hasTwoFreeIndices = !std::ranges::includes(first, second) && !std::ranges::includes(second, first);
      products.push_back(std::move(product));
      break;
    }
  }
  return products;
}

std::vector<Exchange> findExchanges(const Flow& flow, const Indexing& indexing) {
  std::vector<Exchange> exchanges;
  std::map<int64_t, Exchange> unrolled;
  for (const Access& store : flow.accesses())
    if (!store.isLocal() && store.op->code == Opcode::Store)
      findMemoryExchanges(flow, indexing, store, exchanges, unrolled);
  if (unrolled.size() >= minUnrolledSteps)
    for (const auto& [distance, exchange] : unrolled) exchanges.push_back(exchange);

  std::set<int64_t> distances;
  for (const Op* op : flow.ops())
    if (isShuffle(op->code) && flow.constant(op->operands[2])) distances.insert(*flow.constant(op->operands[2]));
  for (const Op* op : flow.ops())
    if (isShuffle(op->code))
      if (const auto exchange = shuffleExchange(flow, indexing, *op, distances.size() >= minUnrolledSteps))
        exchanges.push_back(*exchange);
  return exchanges;
}

} // namespace tilescope::patterns
