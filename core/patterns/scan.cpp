#include "core/patterns/matchers.h"

#include "core/simt/views.h"
#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class ScanMatcher {
public:
  explicit ScanMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    if (!weighExchanges() && !weighRunningSum() && !weighPrefixLoop() && !weighLevel()) {
      weighCarry();
      return match_;
    }
    const auto isRagged = [&](const Output& output) { return traits_.isInRaggedLoop(*output.access); };
    if (weigh(match_, headFlag() ? headFlag() : guardedByFlag(), "head_flags", 0.05,
              "Flags decide whether the running value continues from the previous element.") ||
        weigh(match_, traits_.firstOutput(isRagged), "stored_bounds", 0.05,
              "The bounds of each segment are loaded from memory."))
      match_.variant = "segmented_scan";
    else if (isExclusive_ ||
             weigh(match_, shift(), "own_element_left_out", 0.05, "Each output excludes the input at its own index."))
      match_.variant = "exclusive_scan";
    return match_;
  }

private:
  bool isForEachElement(const Output& output) const {
    const Access& store = *output.access;
    return output.isStore() && !indexing_.isByLeader(store) &&
           (indexing_.variesByLane(store) || traits_.isIndirect(store));
  }

  bool weighExchanges() {
    const Exchange* back = traits_.firstExchange(&Exchange::looksBack);
    if (!back) return false;
    weigh(match_, back->op, "looks_back", 0.35,
          "Threads combine values from lower-numbered threads, at a stride that doubles or halves.");
    const auto keepsPrefix = [&](const Output& output) {
      return isForEachElement(output) && output.history.has(Mark::Combined);
    };
    if (!weigh(match_, traits_.firstOutput(keepsPrefix), "every_prefix", 0.55,
               "Every thread's partial result is stored, not only the last one."))
      weigh(match_, traits_.firstOutput([&](const Output& output) { return traits_.isIndirect(*output.access); }),
            "prefix_as_address", 0.2, "The partial results are used as output indices, as in stream compaction.");
    const auto isOpen = [&](const Op* loop) {
      return loop->code == Opcode::Loop && flow_.isData(LoopView(*loop).condition()) && !indexing_.spanOf(loop);
    };
    const std::vector<const Op*> loops = flow_.loopsAround(back->op->result());
    if (const auto open = std::ranges::find_if(loops, isOpen); open != loops.end())
      weigh(match_, *open, "other_work", -0.5, "The scan is one step of a loop whose trip count depends on the data.");
    return true;
  }

  /// `sum += x[i]; y[i] = sum`, or `y[i] = y[i - 1] + x[i]`.
  bool weighRunningSum() {
    for (const Accumulation& sum : traits_.accumulations)
      for (const Output& output : traits_.outputs) {
        const Op* loop = sum.loops.back();
        if (!output.isStore() || output.access->loops.empty() || output.access->loops.back() != loop ||
            !indexing_.movesWith(traits_.indexOf(*output.access), loop))
          continue;
        const ValueId written = output.access->written().front();
        if (!flow_.copies(written).contains(sum.result)) continue;
        isExclusive_ = isLoop(flow_.definition(written).code);
        weigh(match_, sum.op, "running_value", 0.4, "A loop accumulates elements into a running value.");
        weigh(match_, output.op(), "every_prefix", 0.4, "The running value is stored in every iteration.");
        const auto isScaled = [&](ValueId operand) { return flow_.definition(operand).code == Opcode::FMul; };
        if (sum.op->code == Opcode::Fma || std::ranges::any_of(sum.op->operands, isScaled) || sum.loads.size() > 1)
          weigh(match_, sum.op, "recurrence", -0.25,
                "Each iteration does more than add one element, as in a filter or a recurrence.");
        return true;
      }
    const Op* chained = traits_.firstOutput([&](const Output& output) {
      return !output.access->loops.empty() && std::ranges::any_of(output.operands, [&](const Access* load) {
        const Polynomial perIteration =
            indexing_.stridePerIteration(traits_.indexOf(*load), output.access->loops.back());
        return load->op->target == output.op()->target && !isZero(perIteration) && output.operands.size() == 2 &&
               traits_.indexOf(*load) + perIteration == traits_.indexOf(*output.access);
      });
    });
    return weigh(match_, chained, "running_value", 0.75,
                 "Each iteration builds on the result that the previous iteration stored.");
  }

  /// Each thread sums all elements up to its own.
  bool weighPrefixLoop() {
    for (const Accumulation& sum : traits_.accumulations)
      for (const Output& output : traits_.outputs) {
        const auto span = indexing_.spanOf(sum.loops.back());
        if (!span || !indexing_.isFixed(span->start) || sum.loads.size() != 1 || !isForEachElement(output)) continue;
        const auto past = (span->end - traits_.indexOf(*output.access)).asConstant();
        if (!past || !flow_.copies(output.access->written().front()).contains(sum.result)) continue;
        isExclusive_ = *past == 0;
        return weigh(match_, sum.op, "prefix_loop", 0.8, "Each thread reduces all elements up to its own index.");
      }
    return false;
  }

  /// `out[i] = in[i] + in[i - stride]`, with a launch for each stride.
  bool weighLevel() {
    const Op* step = traits_.firstOutput([&](const Output& output) {
      const auto isBefore = [&](const Access* load) {
        const Polynomial distance = traits_.indexOf(*output.access) - traits_.indexOf(*load);
        return distance.atoms().size() == 1 && indexing_.isFixed(distance) &&
               distance == indexing_.of(distance.atoms()[0]) &&
               isZero(Indexing::stride(traits_.indexOf(*output.access), distance.atoms()[0]));
      };
      const auto& loads = output.operands;
      return loads.size() >= 2 && loads.size() <= 3 && loads.front()->op->target == loads.back()->op->target &&
             std::ranges::count_if(loads, isBefore) == 1 && traits_.neighbourhood.points == 2 &&
             !traits_.neighbourhood.overlaps;
    });
    return weigh(match_, step, "scan_level", 0.65, "Each element is combined with the element one stride before it.");
  }

  /// `blockIdx.x`, or the element's number over a block's worth.
  bool numbersBlocks(const Polynomial& index) const {
    constexpr int64_t smallestBlock = 128;
    const Op& op = flow_.definition(index.atoms().front());
    const bool divides = op.code == Opcode::SDiv || op.code == Opcode::UDiv;
    return indexing_.strideAlong(index, blockAxis(0)).asConstant() == 1 ||
           (divides && indexing_.of(op.operands[1]).asConstant() >= smallestBlock);
  }

  /// The last phase of a scan over many blocks.
  void weighCarry() {
    if (traits_.outputs.empty() || !traits_.reduced.empty()) return;
    const Output& output = traits_.outputs.front();
    const Op& sum = flow_.definition(output.access->written().front());
    if (sum.code != Opcode::Add && sum.code != Opcode::FAdd) return;
    const Polynomial& index = traits_.indexOf(*output.access);
    const auto isArgument = [&](ValueId atom) { return flow_.definition(atom).code == Opcode::Param; };
    if (std::ranges::any_of(index.atoms(), isArgument)) return;
    for (const int side : {0, 1}) {
      const Elements own = elementsOf(flow_, sum.operands[side]);
      const Elements carry = elementsOf(flow_, sum.operands[1 - side]);
      if (own.global.empty() || carry.global.size() != 1 || !(traits_.indexOf(*own.global[0]) - index).asConstant())
        continue;
      const Polynomial& which = traits_.indexOf(*carry.global[0]);
      if (which.atoms().size() != 1 || !numbersBlocks(which)) continue;
      weigh(match_, &sum, "block_carry", 0.7,
            "One value per block is added to all of the block's elements, as in the last phase of a scan.");
      if (which.constantTerm() == -1)
        weigh(match_, carry.global[0]->op, "carry_from_left", 0.2, "That value comes from the previous block.");
      else
        match_.alsoVariants = {"exclusive_scan"};
    }
  }

  /// A test of loaded flags inside the loop of exchanges.
  const Op* headFlag() const {
    return traits_.firstOp([&](const Op& op) {
      if ((op.code != Opcode::If && op.code != Opcode::Select) || op.results.empty() || !flow_.isData(op.operands[0]))
        return false;
      const History& flag = traits_.lineage.of(op.operands[0]);
      return std::ranges::any_of(op.results, [&](ValueId result) {
        const History& value = traits_.lineage.of(result);
        return value.isReduction && flow_.loopOf(result) && (value.reduced & ~(flag.direct | flag.reduced)) != 0;
      });
    });
  }

  /// The same test, around a store of the combined value.
  const Op* guardedByFlag() const {
    return traits_.firstAccess([&](const Access& store) {
      if (store.op->code != Opcode::Store || store.loops.empty()) return false;
      const History value = traits_.lineage.of(store);
      return value.has(Mark::Combined) && std::ranges::any_of(store.guards, [&](const auto& guard) {
               const History& flag = traits_.lineage.of(guard.first);
               const Buffers flags = flag.direct | flag.reduced;
               return flags != 0 && flow_.loopOf(guard.first) && (value.reduced & flags) == 0;
             });
    });
  }

  /// A shuffle by one lane of a finished prefix, which is not added to that prefix again.
  const Op* handedOn() const {
    return traits_.firstOp([&](const Op& shuffle) {
      if (shuffle.code != Opcode::ShuffleUp || flow_.constant(ShuffleView(shuffle).source()) != 1) return false;
      const auto prefix = std::ranges::find_if(shuffle.operands, [&](ValueId value) { return flow_.isData(value); });
      const auto isStep = [&](const Op& op) {
        return combiningOf(op.code) != Combining::Other && std::ranges::count(op.operands, *prefix) > 0 &&
               std::ranges::any_of(op.operands,
                                   [&](ValueId value) { return flow_.copies(value).contains(shuffle.result()); });
      };
      const auto keepsIt = [&](const Output& output) {
        return isForEachElement(output) && flow_.sources(output.access->written()).contains(shuffle.result());
      };
      return prefix != shuffle.operands.end() && traits_.has(*prefix, Mark::Combined) && !traits_.firstOp(isStep) &&
             traits_.firstOutput(keepsIt);
    });
  }

  /// Any of the ways to make an inclusive scan exclusive.
  const Op* shift() const {
    const auto isOneBack = [&](const Access* load) {
      const Polynomial index = indexing_.atStart(traits_.indexOf(*load));
      return index.constantTerm() == -1 && indexing_.strideAlong(index, threadAxis(0)).asConstant() == 1;
    };
    const Op* downSweep = traits_.firstAccess([&](const Access& store) {
      return store.op->code == Opcode::Store && !store.isLocal() && store.loops.empty() &&
             (indexing_.isFixed(traits_.indexOf(store)) || indexing_.isByLeader(store)) &&
             floatConstant(flow_, store.written().front()) == 0 && traits_.indexOf(store) != number(0) &&
             traits_.exchanges.size() > 1;
    });
    if (downSweep) return downSweep;
    if (const Op* handed = handedOn()) return handed;
    return traits_.firstOutput([&](const Output& output) {
      const Opcode last = flow_.definition(output.access->written().front()).code;
      const bool takesOwnOut = (last == Opcode::Sub || last == Opcode::FSub) && output.history.reduced != 0;
      const auto loads = flow_.loadsAmong(flow_.sources(output.access->written()));
      const auto shifts = [&](const Access* load) {
        return isOneBack(load) && (load->isGlobal() || std::ranges::count(output.operands, load) > 0);
      };
      return isForEachElement(output) && (takesOwnOut || std::ranges::any_of(loads, shifts));
    });
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  Match match_{"scan", "inclusive_scan"};
  bool isExclusive_ = false;
};

} // namespace

Match matchScan(const Traits& traits) { return ScanMatcher(traits).run(); }

} // namespace tilescope::patterns
