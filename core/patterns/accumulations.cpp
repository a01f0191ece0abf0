#include "core/patterns/accumulations.h"

#include "core/simt/combiner.h"

#include "core/simt/views.h"
#include <algorithm>
#include <bit>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr size_t minUnrolledSteps = 3;
constexpr int64_t widestElement = 8; // Of a tree, in elements of its array: a double among bytes.

bool combines(const Op& op) { return isCombiner(op.code) || op.code == Opcode::Fma || op.code == Opcode::FSub; }
bool isChoice(const Op& op) { return op.code == Opcode::Select || op.code == Opcode::If; }

/// The values that a condition compares by size.
std::vector<ValueId> comparedIn(const Flow& flow, ValueId condition) {
  std::vector<ValueId> compared;
  const auto isLogic = [](const Op& op) { return op.code == Opcode::And || op.code == Opcode::Or; };
  for (const ValueId value : flow.copies(condition, isLogic))
    if (const Op& test = flow.definition(value); ordersOperands(test.code))
      compared.insert(compared.end(), test.operands.begin(), test.operands.end());
  return compared;
}

/// The ways to read an op's result as (running value, new terms). `if (x > peak) peak = x` is one.
std::vector<std::pair<ValueId, std::vector<ValueId>>> readings(const Flow& flow, const Op& op, ValueId result) {
  const std::vector<ValueId>& in = op.operands;
  if (op.code == Opcode::Fma) return {{in[2], {in[0], in[1]}}};
  if (op.code == Opcode::FSub) return {{in[0], {in[1]}}};
  if (isCombiner(op.code)) return {{in[0], {in[1]}}, {in[1], {in[0]}}};
  if (!isChoice(op) || !flow.isData(in[0])) return {};
  const std::vector<ValueId> compared = comparedIn(flow, in[0]);
  const std::vector<ValueId>& arms = flow.inputsOf(result);
  for (const int side : {0, 1})
    if (std::ranges::count(compared, arms[side]) > 0 && isLoop(flow.definition(arms[side]).code))
      return {{arms[side], {arms[1 - side]}}};
  return {};
}

/// The load that gives a running value which is kept in memory.
const Access* cellOf(const Flow& flow, ValueId running) {
  while (flow.isCopy(running) && flow.inputsOf(running).size() == 1 && !flow.loadOf(running))
    running = flow.inputsOf(running).front();
  return flow.loadOf(running);
}

std::optional<Accumulation> accumulationOf(const Flow& flow, const Indexing& indexing, const Op& op, ValueId result,
                                           ValueId running, const std::vector<ValueId>& terms) {
  const Access* cell = cellOf(flow, running);
  const auto leadsBack = [&](const Op& inner) { return combines(inner) || (cell && &inner == cell->op); };
  if (!flow.copies(running, leadsBack).contains(result)) return std::nullopt;
  Accumulation sum{&op, result, isChoice(op) ? Combining::Extreme : combiningOf(op.code), terms};
  sum.cell = cell;

  sum.loops = flow.loopsAround(result);
  flow.spend(flow.accesses().size() / 4);
  std::erase_if(sum.loops, [&](const Op* loop) {
    if (cell && indexing.movesWith(indexing.of(*cell), loop)) return true;
    // A loop that stores a result in each iteration is not a reduction, unless it stores the accumulator itself.
    return loop != flow.loopOf(result) && std::ranges::any_of(flow.accesses(), [&](const Access& write) {
             return !write.isLoad() && write.isGlobal() && indexing.movesWith(indexing.of(write), loop);
           });
  });
  if (sum.loops.empty()) return std::nullopt;

  const auto isArithmetic = [&](const Op& inner) {
    return (isPure(inner.code) || isShuffle(inner.code)) && &inner != &op;
  };
  ValueSet behind;
  for (const ValueId term : terms) behind.merge(flow.copies(term, isArithmetic));
  for (const Access* load : flow.loadsAmong(behind)) {
    const auto steps = [](const Counter* counter) { return counter->motion == Counter::Motion::Steps; };
    if (load != cell && std::ranges::any_of(indexing.countersIn(indexing.of(*load)), steps)) sum.loads.push_back(load);
  }
  // Loads of an earlier loop are behind the term only through what that loop computed.
  const auto isHere = [&](const Access* load) { return load->isIn(sum.loops.back()); };
  if (std::ranges::any_of(sum.loads, isHere)) std::erase_if(sum.loads, std::not_fn(isHere));
  return sum.loads.empty() ? std::nullopt : std::optional(sum);
}

const Counter* scalingCounter(const Indexing& indexing, const Polynomial& distance) {
  for (const Counter* counter : indexing.countersIn(distance))
    if (counter->motion != Counter::Motion::Steps) return counter;
  return nullptr;
}

/// An exchange at a distance that a counter scales, if the distance has one.
std::optional<Exchange> rolledExchange(const Indexing& indexing, const Op& op, const Polynomial& distance) {
  const Counter* counter = scalingCounter(indexing, distance);
  if (!counter) return std::nullopt;
  const bool isBack = std::ranges::any_of(distance.atoms(), [&](ValueId atom) {
    return scalingCounter(indexing, indexing.of(atom)) && Indexing::stride(distance, atom).constantTerm() < 0;
  });
  return Exchange{&op, isBack, counter->motion == Counter::Motion::Doubles};
}

std::optional<Exchange> shuffleExchange(const Indexing& indexing, const Op& op, bool isOneOfMany) {
  const Polynomial& distance = indexing.of(ShuffleView(op).source());
  std::optional<Exchange> exchange = rolledExchange(indexing, op, distance);
  if (op.code == Opcode::ShuffleIndex) return exchange;
  if (!exchange && (isOneOfMany || !indexing.countersIn(distance).empty())) exchange = Exchange{&op};
  if (exchange) exchange->looksBack = op.code == Opcode::ShuffleUp;
  return exchange;
}

/// A load from an array at some distance from where what is made of it is stored.
void findMemoryExchanges(const Flow& flow, const Indexing& indexing, const Access& store, std::vector<Exchange>& rolled,
                         std::map<int64_t, Exchange>& unrolled) {
  const auto isArithmetic = [](const Op& op) { return isPure(op.code); };
  for (const Access* load : flow.loadsAmong(flow.copies(store.written().front(), isArithmetic))) {
    if (load->op->target != store.op->target && !(load->isShared() && store.isShared())) continue;
    const Polynomial distance = indexing.of(*load) - indexing.of(store);
    if (const auto fixed = distance.asConstant()) {
      const int64_t perThread = indexing.strideAlong(indexing.of(store), threadAxis(0)).asConstant().value_or(0);
      const bool isByThread = perThread > 0 && perThread <= widestElement && *fixed % perThread == 0;
      if (load->op->target == store.op->target && isByThread &&
          std::has_single_bit(static_cast<uint64_t>(std::abs(*fixed))))
        unrolled.emplace(std::abs(*fixed), Exchange{load->op, *fixed < 0});
    } else if (const Counter* counter = scalingCounter(indexing, distance);
               counter && store.isIn(counter->loop) && load->isIn(counter->loop)) {
      rolled.push_back(*rolledExchange(indexing, *load->op, distance));
    }
  }
}

} // namespace

Combining combiningOf(Opcode code) {
  switch (code) {
  case Opcode::Add:
  case Opcode::FAdd:
  case Opcode::FSub:
  case Opcode::Fma: return Combining::Sum;
  case Opcode::FMin:
  case Opcode::FMax:
  case Opcode::SMin:
  case Opcode::SMax:
  case Opcode::UMin:
  case Opcode::UMax: return Combining::Extreme;
  default: return Combining::Other;
  }
}

std::vector<Accumulation> findAccumulations(const Flow& flow, const Indexing& indexing) {
  std::vector<Accumulation> sums;
  for (const Op* op : flow.ops())
    for (const ValueId result : op->results) {
      if (!flow.loopOf(result) || !flow.isData(result) || !indexing.usesData(indexing.of(result))) continue;
      for (const auto& [running, terms] : readings(flow, *op, result))
        if (auto sum = accumulationOf(flow, indexing, *op, result, running, terms)) {
          sums.push_back(std::move(*sum));
          break;
        }
    }
  return sums;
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
    if (isShuffle(op->code) && op->code != Opcode::ShuffleIndex && flow.constant(ShuffleView(*op).source()))
      distances.insert(*flow.constant(ShuffleView(*op).source()));
  for (const Op* op : flow.ops())
    if (isShuffle(op->code))
      if (const auto exchange = shuffleExchange(indexing, *op, distances.size() >= minUnrolledSteps))
        exchanges.push_back(*exchange);
  return exchanges;
}

std::map<ValueId, Combining> findReduced(const Flow& flow, const Indexing& indexing,
                                         const std::vector<Accumulation>& sums,
                                         const std::vector<Exchange>& exchanges) {
  std::map<ValueId, Combining> reduced;
  ValueSet received; // What an exchange gave, until it is combined.
  for (const Exchange& exchange : exchanges)
    for (const ValueId result : exchange.op->results) {
      received.insert(result);
      reduced[result] = Combining::Received;
    }
  const auto isReceived = [&](ValueId value) { return received.contains(value); };
  for (const ValueId value : flow.values()) {
    const Op& op = flow.definition(value);
    if (op.code == Opcode::WarpMma) {
      reduced[value] = Combining::Sum;
    } else if (op.code == Opcode::Atomic) {
      if (!indexing.usesData(indexing.of(op.index()))) reduced[value] = combiningOf(op.combiner);
    } else if (isLoop(op.code) || op.code == Opcode::Load || std::ranges::none_of(flow.inputsOf(value), isReceived)) {
      continue;
    } else if (isChoice(op) && std::ranges::any_of(comparedIn(flow, op.operands[0]), isReceived)) {
      reduced[value] = Combining::Extreme;
      // What only goes along with the larger value, as a sum does with its maximum, may yet be combined.
      if (std::ranges::find_first_of(flow.inputsOf(value), comparedIn(flow, op.operands[0])) ==
          flow.inputsOf(value).end())
        received.insert(value);
    } else if (flow.isCopy(value) || op.code == Opcode::FMul) {
      received.insert(value);
    } else if (combines(op) && op.code != Opcode::FSub) {
      reduced[value] = combiningOf(op.code);
    }
  }
  for (const Accumulation& sum : sums) reduced[sum.result] = sum.kind;
  return reduced;
}

} // namespace tilescope::patterns
