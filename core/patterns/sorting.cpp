#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class SortMatcher {
public:
  explicit SortMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    if (!weighRadix() && !weighNetwork()) weighRanks();
    return match_;
  }

private:
  static bool isExtreme(const Op& op) { return combiningOf(op.code) == Combining::Extreme; }

  /// The loads that a store may pass on unchanged.
  std::vector<const Access*> movedBy(const Access& store) const {
    if (store.op->code != Opcode::Store || store.isLocal()) return {};
    return flow_.loadsAmong(
        flow_.copies(store.written().front(), [](const Op& op) { return isExtreme(op) || isShuffle(op.code); }));
  }

  bool isDecidedByOrder(const Access& store) const {
    const auto compares = [&](const auto& guard) { return traits_.has(guard.first, Mark::Compared); };
    return std::ranges::any_of(store.guards, compares) || traits_.lineage.of(store).has(Mark::Compared) ||
           isExtreme(flow_.definition(store.written().front()));
  }

  /// A store of the element from another place, to which this place's element goes, also between two arrays.
  const Access* swap() const {
    std::vector<std::pair<const Access*, const Access*>> moves;
    for (const Access& store : flow_.accesses())
      if (store.op->code == Opcode::Store && isDecidedByOrder(store))
        for (const Access* load : movedBy(store))
          if (traits_.indexOf(*load) != traits_.indexOf(store)) moves.emplace_back(&store, load);
    flow_.spend(moves.size() * moves.size());
    for (const auto& [store, load] : moves)
      for (const auto& [otherStore, otherLoad] : moves)
        if (store->sharesArrayWith(*otherStore) && load->sharesArrayWith(*otherLoad) &&
            traits_.indexOf(*otherStore) == traits_.indexOf(*load) &&
            traits_.indexOf(*otherLoad) == traits_.indexOf(*store))
          return store;
    return nullptr;
  }

  /// `(i & size) == 0`, of two values that are no data and no constants.
  const Op* direction() const {
    return traits_.firstOp([&](const Op& op) {
      return (op.code == Opcode::And || op.code == Opcode::Xor) &&
             flow_.kernel().typeOf(op.result()) != ScalarType::I1 && !flow_.isData(op.result()) &&
             flow_.variesByThread(op.result()) && !flow_.constant(op.operands[0]) && !flow_.constant(op.operands[1]);
    });
  }

  /// Threads keep the smaller or the larger of a pair, in two nested loops of distances.
  const Op* laneNetwork() const {
    const Exchange* exchange = traits_.firstExchange([&](const Exchange& found) {
      const auto scales = [&](const Op* loop) {
        return std::ranges::any_of(loop->regions[0].arguments, [&](ValueId value) {
          return flow_.counter(value) && flow_.counter(value)->motion != Counter::Motion::Steps;
        });
      };
      return std::ranges::count_if(flow_.loopsAround(found.op->result()), scales) >= 2;
    });
    return exchange && direction() && (traits_.firstMarked(Mark::Peaked) || traits_.firstMarked(Mark::Compared))
               ? exchange->op
               : nullptr;
  }

  bool weighNetwork() {
    const Access* store = swap();
    if (!weigh(match_, store ? store->op : laneNetwork(), "compare_exchange", 0.75,
               "Two elements are swapped if they are out of order."))
      return false;
    match_.variant = store && store->isGlobal() ? "bitonic_sort" : "bitonic_sort_shared";
    if (!weigh(match_, direction(), "bit_picks_partner", 0.2,
               "A bit of the thread index selects the partner element or the sort direction."))
      match_.alsoVariants = {"merge_sort"};
    return true;
  }

  bool weighRadix() {
    const Op* digit = traits_.firstMarked(Mark::Digit);
    if (!digit) return false;
    const Op* scatter = traits_.firstAccess([&](const Access& store) {
      if (store.op->code != Opcode::Store || !isInteger(flow_.kernel().accessType(*store.op))) return false;
      const History& key = traits_.lineage.of(digit->result());
      const bool isByDigit = traits_.has(store.op->index(), Mark::Digit) ||
                             traits_.has(store.op->index(), Mark::Gathered) || traits_.isIndirect(store);
      return isByDigit && !movedBy(store).empty() && (traits_.lineage.of(store).direct & key.direct) != 0;
    });
    if (!scatter) return false;
    match_.variant = "radix_sort";
    weigh(match_, digit, "key_digit", 0.4,
          "One digit is extracted from each key, at a bit position that changes from pass to pass.");
    return weigh(match_, scatter, "scatter_by_digit", 0.5,
                 "Each key is moved to a position computed from the counts of the digits.");
  }

  void weighRanks() {
    const auto isRanked = [&](const Access& access) { return traits_.has(access.op->index(), Mark::Compared); };
    const Op* placed = traits_.firstAccess([&](const Access& store) {
      const auto loads = movedBy(store);
      const bool isInSequence = !store.loops.empty() && indexing_.movesWith(traits_.indexOf(store), store.loops.back());
      return !loads.empty() &&
             (isRanked(store) || ((isInSequence || isDecidedByOrder(store)) &&
                                  std::ranges::any_of(loads, [&](const Access* load) { return isRanked(*load); })));
    });
    match_.variant = "merge_sort";
    if (!weigh(match_, placed, "placed_by_rank", 0.6,
               "Comparisons between elements decide the position that each is copied to."))
      return;
    weigh(match_, traits_.firstAccess([&](const Access& load) {
      return load.isLoad() && isRanked(load) && !load.loops.empty();
    }),
          "walks_sorted_run", 0.25,
          "Each comparison decides which element is read next, as in a binary search or a merge.");
    const auto computes = [&](const Op& op) {
      return (op.code == Opcode::FMul || op.code == Opcode::FDiv) && flow_.isData(op.result());
    };
    weigh(match_, traits_.firstOp(computes), "computes", -0.45,
          "The kernel does arithmetic on the elements, whereas a sort only moves them.");
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  Match match_{"sorting"};
};

} // namespace

Match matchSorting(const Traits& traits) { return SortMatcher(traits).run(); }

} // namespace tilescope::patterns
