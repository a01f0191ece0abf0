#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

bool isQuotient(Opcode code) { return code == Opcode::SDiv || code == Opcode::UDiv; }
bool isRemainder(Opcode code) { return code == Opcode::SRem || code == Opcode::URem; }

class ElementwiseMatcher {
public:
  explicit ElementwiseMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    for (const Access* output : traits_.outputs)
      if (output->op->code == Opcode::Store && !flow_.isUniform(output->op->index()) && !indexing_.isByLeader(*output))
        stores_.push_back({output, flow_.loadsAmong(flow_.sources(output->written()))});
    if (stores_.empty()) return match_;

    const Op* first = stores_.front().access->op;
    weigh(match_, first, "own_element", 0.35, "Each thread writes elements of its own.");
    weighReads();
    const auto isVector = [](const Access& access) { return access.isGlobal() && Kernel::accessWidth(*access.op) > 1; };
    if (match_.variant == "simple" && weigh(match_, traits_.firstAccess(isVector), "vector_access", 0.05,
                                            "Several elements move in one vector access."))
      match_.variant = "vectorized";
    const size_t supporting = match_.evidence.size();
    weighObjections();
    if (match_.evidence.size() == supporting)
      weigh(match_, first, "independent", 0.2, "No result depends on another, or on a running value.");
    return match_;
  }

private:
  struct Store {
    const Access* access;
    std::vector<const Access*> loads; ///< All that its value is computed from.
  };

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

  /// `(i % cols) * rows + i / cols`
  bool swapsDigits(const Polynomial& index) const {
    const auto has = [&](auto&& kind, bool isFastest) {
      return std::ranges::any_of(index.atoms(), [&](ValueId atom) {
        return kind(flow_.definition(atom).code) && (Indexing::stride(index, atom).asConstant() == 1) == isFastest;
      });
    };
    return has(isQuotient, true) && has(isRemainder, false);
  }

  bool transposes(const Access& read, const Access& written) const {
    const Polynomial from = indexing_.atStart(indexing_.of(read));
    const Polynomial to = indexing_.atStart(indexing_.of(written));
    return (demotesFastest(from, to) && demotesFastest(to, from)) || swapsDigits(from) != swapsDigits(to);
  }

  bool isStaged(const Access& load, const std::function<bool(const Access& store)>& test) const {
    return traits_.firstAccess(
        [&](const Access& store) { return !store.isLoad() && store.op->target == load.op->target && test(store); });
  }

  void weighReads() {
    const Op* swapped = firstLoad([&](const Access& load, const Store& store) {
      if (load.isGlobal()) return store.loads.size() == 1 && transposes(load, *store.access);
      return store.loads.size() == 2 &&
             isStaged(load, [&](const Access& staging) { return transposes(load, staging); });
    });
    if (weigh(match_, swapped, "swapped_coordinates", 0.35, "An element is read with its row and column swapped.")) {
      match_.variant = "transpose";
      return;
    }
    const Op* aligned = firstLoad([&](const Access& load, const Store& store) {
      return load.isGlobal() && indexing_.of(load) == indexing_.of(*store.access);
    });
    if (weigh(match_, aligned, "same_index", 0.35, "An input is read at the index that is written.")) return;
    const Op* other = firstLoad([](const Access& load, const Store&) { return load.isGlobal(); });
    if (!weigh(match_, other, "own_input", 0.1, "A result is computed from inputs at another index."))
      weigh(match_, stores_.front().access->op, "no_input", 0.2, "A result is computed from its position alone.");
  }

  /// Whether two accesses to one array reach the elements of different threads, and not the fields of one record.
  bool areApart(const Access& one, const Access& other) const {
    flow_.spend(1);
    if (one.op->target != other.op->target) return false;
    const auto distance = (indexing_.of(one) - indexing_.of(other)).asConstant();
    const auto record = indexing_.strideAlong(indexing_.atStart(indexing_.of(one)), threadAxis(0)).asConstant();
    return !distance || std::abs(*distance) >= std::max<int64_t>(record.value_or(1), 1);
  }

  /// A loop that hands something computed from its loads on to its next trip.
  const Op* recurrence() const {
    if (!traits_.accumulations.empty()) return traits_.accumulations.front().op;
    return traits_.firstOp([&](const Op& loop) {
      if (!isLoop(loop.code)) return false;
      return std::ranges::any_of(loop.regions.front().arguments, [&](ValueId carried) {
        return flow_.isData(carried) && !flow_.counter(carried) &&
               std::ranges::any_of(flow_.loadsAmong(flow_.sources({carried})),
                                   [&](const Access* load) { return load->isIn(&loop); });
      });
    });
  }

  void weighObjections() {
    const bool carries =
        weigh(match_, recurrence(), "running_value", -0.5, "A loop carries a value from element to element.");
    const Op* neighbour = firstLoad([&](const Access& load, const Store& store) {
      const auto isApart = [&](const Access* other) { return areApart(load, *other); };
      return std::ranges::any_of(store.loads, isApart) || isApart(store.access);
    });
    if (!carries)
      weigh(match_, neighbour, "neighbours", -0.5,
            "A result needs other threads' elements of an array, as in a stencil.");

    const Op* exchange = traits_.firstOp([](const Op& op) { return isShuffle(op.code) || op.code == Opcode::Ballot; });
    if (!exchange && match_.variant != "transpose")
      exchange = firstLoad([&](const Access& load, const Store&) {
        return load.isShared() &&
               isStaged(load, [&](const Access& store) { return indexing_.of(store) != indexing_.of(load); });
      });
    weigh(match_, exchange, "threads_exchange", -0.4, "Threads pass values to one another.");
    weigh(match_, traits_.firstAccess([](const Access& access) { return isAtomic(access.op->code); }), "atomic_update",
          -0.5, "Threads update common elements with an atomic.");
    const auto isIndirect = [&](const Access& access) {
      return !access.isLocal() && indexing_.usesData(indexing_.of(access));
    };
    weigh(match_, traits_.firstAccess(isIndirect), "indirect_access", -0.4, "An address is read from memory.");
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
