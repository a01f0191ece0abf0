#include "core/patterns/matchers.h"

#include "core/simt/views.h"
#include <algorithm>
#include <iterator>

namespace tilescope::patterns {
namespace {

using namespace simt;

class ElementwiseMatcher {
public:
  explicit ElementwiseMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    for (const Output& output : traits_.outputs)
      if (output.isStore() && !flow_.isUniform(output.op()->index()) && !isByOneThread(*output.access))
        stores_.push_back({output.access, flow_.loadsAmong(flow_.sources(output.access->written()))});
    if (stores_.empty()) return match_;

    const Op* first = stores_.front().access->op;
    weigh(match_, first, "own_element", 0.35, "Each thread writes its own output elements.");
    weighReads();
    const auto isVector = [](const Access& access) { return access.isGlobal() && Kernel::accessWidth(*access.op) > 1; };
    if (match_.variant == "simple" && weigh(match_, traits_.firstAccess(isVector), "vector_access", 0.05,
                                            "Several elements are loaded or stored with one vector access."))
      match_.variant = "vectorized";
    const size_t supporting = match_.evidence.size();
    weighObjections();
    if (match_.evidence.size() == supporting)
      weigh(match_, first, "independent", 0.2, "No output depends on another output or on an accumulator.");
    return match_;
  }

private:
  struct Store {
    const Access* access;
    std::vector<const Access*> loads; ///< All that its value is computed from.
  };

  bool isByOneThread(const Access& store) const {
    return indexing_.isByLeader(store) && !indexing_.variesByLane(store);
  }

  const Op* firstLoad(const std::function<bool(const Access& load, const Store& store)>& test) const {
    for (const Store& store : stores_)
      for (const Access* load : store.loads)
        if (test(*load, store)) return load->op;
    return nullptr;
  }

  /// Whether a coordinate that is the fastest in one index is a slower one in the other.
  bool demotesFastest(const Polynomial& one, const Polynomial& other) const {
    return std::ranges::any_of(one.atoms(), [&](ValueId atom) {
      const Polynomial there = Indexing::stride(other, atom);
      return !flow_.isUniform(atom) && Indexing::stride(one, atom).asConstant() == 1 && !isZero(there) &&
             there.asConstant() != 1;
    });
  }

  /// `(i % cols) * rows + i / cols`, also as the last two of more digits.
  bool swapsDigits(const Polynomial& index) const {
    const auto isHigh = [&](ValueId atom) {
      if (!indexing_.isRemainder(atom)) return indexing_.isQuotient(atom);
      const std::vector<ValueId> divided = indexing_.of(flow_.definition(atom).operands[0]).atoms();
      return divided.size() == 1 && indexing_.isQuotient(divided.front());
    };
    const auto has = [&](const std::function<bool(ValueId)>& isKind, bool isFastest) {
      return std::ranges::any_of(index.atoms(), [&](ValueId atom) {
        return !flow_.isUniform(atom) && isKind(atom) && (Indexing::stride(index, atom).asConstant() == 1) == isFastest;
      });
    };
    return has(isHigh, true) && has([&](ValueId atom) { return indexing_.isRemainder(atom) && !isHigh(atom); }, false);
  }

  bool transposes(const Access& read, const Access& written) const {
    const Polynomial from = indexing_.atStart(indexing_.of(read));
    const Polynomial to = indexing_.atStart(indexing_.of(written));
    return (demotesFastest(from, to) && demotesFastest(to, from)) || swapsDigits(from) != swapsDigits(to);
  }

  bool isCopy(const Store& store) const {
    return store.loads.size() == 2 || !elementsOf(flow_, store.access->written().front()).nearest.empty();
  }

  bool isStaged(const Access& load, const std::function<bool(const Access& store)>& test) const {
    return traits_.firstAccess(
        [&](const Access& store) { return !store.isLoad() && store.op->target == load.op->target && test(store); });
  }

  /// Indices count elements of the type that is accessed, and packed types differ.
  static bool areAligned(const Polynomial& one, const Polynomial& other) {
    const auto ratio = [](const Polynomial& left, const Polynomial& right) {
      const auto found = ratioOf(left - number(left.constantTerm()), right - number(right.constantTerm()));
      return found && found->asConstant() > 1;
    };
    return one == other || ratio(one, other) || ratio(other, one);
  }

  void weighReads() {
    const Op* swapped = firstLoad([&](const Access& load, const Store& store) {
      if (load.isGlobal()) return store.loads.size() == 1 && transposes(load, *store.access);
      const auto turns = [&](const Access& staging) {
        const Polynomial first = indexing_.atStart(indexing_.of(staging));
        const bool isReordered = !isZero(indexing_.strideAlong(first, threadAxis(1))) &&
                                 !(indexing_.atStart(indexing_.of(load)) - first).asConstant();
        return transposes(load, staging) || isReordered;
      };
      return isCopy(store) && isStaged(load, turns);
    });
    if (weigh(match_, swapped, "swapped_coordinates", 0.35, "An element is read with its row and column swapped.")) {
      match_.variant = "transpose";
      return;
    }
    const Op* aligned = firstLoad([&](const Access& load, const Store& store) {
      return load.isGlobal() && areAligned(indexing_.of(load), indexing_.of(*store.access));
    });
    if (weigh(match_, aligned, "same_index", 0.35, "An input is read at the same index as the output is written."))
      return;
    const Op* other = firstLoad([](const Access& load, const Store&) { return load.isGlobal(); });
    if (!weigh(match_, other, "own_input", 0.25, "An output is computed from inputs at a different index."))
      weigh(match_, stores_.front().access->op, "no_input", 0.2, "An output is computed from its index alone.");
  }

  /// A loop that hands something computed from its loads on to its next iteration.
  const Op* recurrence() const {
    if (!traits_.accumulations.empty()) return traits_.accumulations.front().op;
    std::vector<ValueId> results;
    for (const Store& store : stores_) std::ranges::copy(store.access->written(), std::back_inserter(results));
    const ValueSet used = flow_.sources(results);
    return traits_.firstOp([&](const Op& loop) {
      if (!isLoop(loop.code)) return false;
      return std::ranges::any_of(loop.regions.front().arguments, [&](ValueId carried) {
        return used.contains(carried) && flow_.isData(carried) && !flow_.counter(carried) &&
               std::ranges::any_of(flow_.loadsAmong(flow_.sources({carried})),
                                   [&](const Access* load) { return load->isIn(&loop); });
      });
    });
  }

  const Op* search() const {
    return traits_.firstOp(
        [&](const Op& op) { return op.code == Opcode::Loop && flow_.isData(LoopView(op).condition()); });
  }

  void weighObjections() {
    if (!weigh(match_, recurrence(), "running_value", -0.5, "A loop carries a value from one element to the next."))
      weigh(match_, search(), "open_loop", -0.25, "Each thread runs a loop whose trip count depends on its data.");
    if (traits_.neighbourhood.overlaps)
      weigh(match_, traits_.neighbourhood.load->op, "neighbours", -0.4,
            "An output depends on input elements that other threads also read.");

    const Op* exchange = traits_.firstOp([](const Op& op) { return isShuffle(op.code) || op.code == Opcode::Ballot; });
    if (!exchange && !traits_.exchanges.empty()) exchange = traits_.exchanges.front().op;
    if (!exchange)
      exchange = traits_.firstAccess([&](const Access& store) {
        return store.isShared() && !store.isLoad() &&
               std::ranges::count_if(traits_.loadsUnder({store.written().front()}), &Access::isShared) > 1;
      });
    if (!exchange && match_.variant != "transpose")
      exchange = firstLoad([&](const Access& load, const Store& store) {
        const auto isElsewhere = [&](const Access& staging) {
          return indexing_.atStart(indexing_.of(staging)) != indexing_.atStart(indexing_.of(load));
        };
        return load.isShared() && !isCopy(store) && isStaged(load, isElsewhere);
      });
    weigh(match_, exchange, "threads_exchange", -0.4, "Threads exchange values with each other.");
    weigh(match_, traits_.firstAccess([](const Access& access) { return isAtomic(access.op->code); }), "atomic_update",
          -0.5, "Several threads update the same elements with atomics.");
    const auto scatters = [&](const Output& output) { return traits_.isIndirect(*output.access); };
    const auto gathers = [&](const Access& access) { return access.isGlobal() && traits_.isIndirect(access); };
    if (!weigh(match_, traits_.firstOutput(scatters), "scatter", -0.4,
               "The output index depends on the data (a scatter)."))
      weigh(match_, traits_.firstAccess(gathers), "indirect_access", -0.15,
            "An index is loaded from memory (a gather).");
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  std::vector<Store> stores_;
  Match match_{"elementwise", "simple"};
};

} // namespace

Match matchElementwise(const Traits& traits) { return ElementwiseMatcher(traits).run(); }

} // namespace tilescope::patterns
