#include "core/patterns/matchers.h"

#include <algorithm>
#include <utility>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr int64_t widestVector = 8; ///< In elements.

/// A store of a loaded element as it is.
struct Copy {
  const Access* from = nullptr;
  const Access* to = nullptr;
};

class CacheMatcher {
public:
  explicit CacheMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    for (const Output& output : traits_.outputs)
      if (const auto loads = elementsOf(flow_, output.access->written().front()).global;
          output.isStore() && !loads.empty() && output.history.reduced == 0 &&
          loads.front()->op->target != output.op()->target)
        copies_.push_back({loads.front(), output.access});
    if (copies_.empty() || !traits_.reduced.empty()) return match_;
    const Copy& copy = copies_.front();
    if (weighPages(copy) || weighAppend(copy) || weighPrefix(copy) || weighGroups(copy) || weighRepeats(copy) ||
        weighWidening(copy))
      weigh(match_, twinOf(copy), "keys_and_values", 0.45,
            "A second array is copied in the same way, like the values that accompany keys.");
    if (match_.variant == "kvcache_append" &&
        weigh(match_, groupOfHeads(*copy.to), "shared_head", 0.05, "Several query heads share one head of the cache."))
      match_.alsoVariants = {std::exchange(match_.variant, "kvcache_gqa")};
    return match_;
  }

private:
  /// `head / (query_heads / cache_heads)` in the index.
  const Op* groupOfHeads(const Access& access) const {
    for (const ValueId atom : indexing_.coordinatesOf(access)) {
      const Op& op = flow_.definition(atom);
      if (indexing_.isQuotient(atom) && indexing_.isQuotient(op.operands[1]) &&
          !traits_.firstOp([&](const Op& other) { return isRestOf(other, atom); }))
        return &op;
    }
    return nullptr;
  }

  const Op* twinOf(const Copy& copy) const {
    const auto twin = std::ranges::find_if(copies_, [&](const Copy& other) {
      const auto elementOf = [&](const Copy& one) { return flow_.kernel().buffers[one.to->op->target].element; };
      const bool isApart =
          other.to->op->target != copy.to->op->target || other.from->op->target != copy.from->op->target;
      return isApart && elementOf(other) == elementOf(copy) &&
             traits_.dataStrides(*other.to).size() >= std::min<size_t>(traits_.dataStrides(*copy.to).size(), 1) &&
             traits_.isIndirect(*other.from) == traits_.isIndirect(*copy.from);
    });
    return twin == copies_.end() ? nullptr : twin->to->op;
  }

  bool isRestOf(const Op& op, ValueId quotient) const {
    return op.results.size() == 1 && indexing_.isRemainder(op.result()) &&
           indexing_.of(op.operands[0]) == indexing_.of(flow_.definition(quotient).operands[0]);
  }

  /// Whether the quotient's remainder is an atom of the index.
  bool hasRemainderOf(ValueId quotient, const Polynomial& index) const {
    return std::ranges::any_of(index.atoms(), [&](ValueId atom) { return isRestOf(flow_.definition(atom), quotient); });
  }

  /// `table[p / size] * size + p % size`, or the two digits of a loaded slot.
  bool isPaged(const Access& access) const {
    const Polynomial& index = traits_.indexOf(access);
    return std::ranges::any_of(traits_.dataStrides(access), [&](const auto& picked) {
      const Access* entry = flow_.loadOf(picked.first);
      const std::vector<ValueId> candidates = entry ? traits_.indexOf(*entry).atoms() : std::vector{picked.first};
      return std::ranges::any_of(candidates, [&](ValueId atom) {
        const auto isFeature = [&](ValueId other) {
          return indexing_.isRemainder(other) && Indexing::stride(index, other).asConstant().value_or(0) > 0 &&
                 Indexing::stride(index, other).asConstant() <= widestVector;
        };
        Polynomial coarse = index;
        for (const ValueId other : index.atoms())
          if (isFeature(other)) coarse = coarse - Indexing::stride(index, other) * indexing_.of(other);
        return indexing_.isQuotient(atom) && hasRemainderOf(atom, coarse);
      });
    });
  }

  bool weighPages(const Copy& copy) {
    match_.variant = "kvcache_paged";
    const Access* paged = isPaged(*copy.to) ? copy.to : isPaged(*copy.from) ? copy.from : nullptr;
    return paged && weigh(match_, paged->op, "page_and_slot", 0.5,
                          "A position is split into a page, looked up in a table, and a slot within that page.");
  }

  /// `cache[b * capacity + length[b]]`: what picks the position also picks the part of the array.
  bool hasPositionOfItsOwn(const Access& store) const {
    const ValueSet coordinates = indexing_.coordinatesOf(store);
    return std::ranges::any_of(traits_.dataStrides(store), [&](const auto& picked) {
      const auto loads = traits_.copiedLoads(picked.first);
      return !loads.empty() && !indexing_.coordinatesOf(*loads.front()).empty() &&
             std::ranges::includes(coordinates, indexing_.coordinatesOf(*loads.front()));
    });
  }

  bool weighAppend(const Copy& copy) {
    match_.variant = "kvcache_append";
    if (traits_.isIndirect(*copy.from)) return false;
    if (traits_.picksRow(*copy.to)) {
      weigh(match_, copy.to->op, "stored_position", 0.4, "Rows are copied to positions that are loaded from memory.");
      if (!twinOf(copy) && hasPositionOfItsOwn(*copy.to))
        weigh(match_, copy.to->op, "own_sequence", 0.25, "Each sequence has its own write position and its own rows.");
      return true;
    }
    // An argument that is added, times a row's length, and multiplies no coordinate.
    const Polynomial to = indexing_.atStart(traits_.indexOf(*copy.to));
    const auto isPosition = [&](ValueId atom) {
      const Polynomial stride = Indexing::stride(to, atom);
      return flow_.definition(atom).code == Opcode::Param && indexing_.isFixed(stride) && !isZero(stride) &&
             stride.asConstant() != 1 && isZero(Indexing::stride(traits_.indexOf(*copy.from), atom));
    };
    return std::ranges::any_of(to.atoms(), isPosition) && twinOf(copy) &&
           weigh(match_, copy.to->op, "given_position", 0.3,
                 "Rows are copied to a position given by a kernel argument.");
  }

  bool weighPrefix(const Copy& copy) {
    match_.variant = "kvcache_prefix";
    const auto isOnData = [&](const auto& guard) { return flow_.isData(guard.first); };
    const bool hasStoredLength = traits_.isInRaggedLoop(*copy.to) || std::ranges::any_of(copy.to->guards, isOnData);
    return traits_.picksRow(*copy.from) && twinOf(copy) && (hasStoredLength || traits_.isIndirect(*copy.to)) &&
           weigh(match_, copy.from->op, "stored_run", 0.35,
                 "A range of cached rows, selected by a loaded index, is copied to another sequence.");
  }

  bool weighGroups(const Copy& copy) {
    match_.variant = "kvcache_gqa";
    const Polynomial from = indexing_.atStart(traits_.indexOf(*copy.from));
    const ValueSet written = indexing_.coordinatesOf(*copy.to);
    const auto isSharedHead = [&](ValueId atom) {
      if (!indexing_.isQuotient(atom) || written.contains(atom) ||
          traits_.firstOp([&](const Op& op) { return isRestOf(op, atom); }))
        return false;
      const std::vector<ValueId> divided = indexing_.of(flow_.definition(atom).operands[0]).atoms();
      return divided.size() == 1 && !Indexing::stride(from, atom).asConstant();
    };
    ValueSet heads = indexing_.coordinatesOf(*copy.from);
    std::erase_if(heads, std::not_fn(isSharedHead));
    if (traits_.isIndirect(*copy.from) || heads.empty()) return false;
    // Upsampling repeats along several dimensions, and the innermost among them.
    const bool repeatsPlanes =
        heads.size() == 1 && Indexing::stride(from, *heads.begin()).atoms().size() >= 2 && copies_.size() == 1;
    if (!twinOf(copy) && !repeatsPlanes) return false;
    weigh(match_, copy.from->op, "shared_head", 0.35, "Several output heads read the same input head.");
    if (repeatsPlanes)
      weigh(match_, copy.from->op, "whole_heads", 0.25,
            "A whole head, with all its positions and features, is repeated.");
    return true;
  }

  /// A loop writes each element to several heads.
  bool weighRepeats(const Copy& copy) {
    const auto repeats = [&](const Op* loop) {
      return !indexing_.movesWith(traits_.indexOf(*copy.from), loop) &&
             indexing_.stridePerIteration(traits_.indexOf(*copy.to), loop).atoms().size() >= 2;
    };
    return twinOf(copy) && std::ranges::any_of(copy.to->loops, repeats) &&
           weigh(match_, copy.to->op, "shared_head", 0.35, "A loop copies one input head to several output heads.");
  }

  /// Two arrays of three or more dimensions go to the start of longer ones.
  bool weighWidening(const Copy& copy) {
    match_.variant = "kvcache_prefix";
    const auto isTwin = [&](const Copy& other) {
      return other.to->op->target != copy.to->op->target && other.from->op->target != copy.from->op->target &&
             traits_.indexOf(*other.from) == traits_.indexOf(*copy.from) &&
             traits_.indexOf(*other.to) == traits_.indexOf(*copy.to);
    };
    const Polynomial& to = traits_.indexOf(*copy.to);
    const auto isCapacity = [&](ValueId atom) {
      return flow_.definition(atom).code == Opcode::Param && !indexing_.isFixed(Indexing::stride(to, atom)) &&
             isZero(Indexing::stride(traits_.indexOf(*copy.from), atom));
    };
    const auto isCoordinate = [&](ValueId atom) { return !indexing_.isFixed(indexing_.of(atom)); };
    return std::ranges::any_of(copies_, isTwin) && std::ranges::count_if(to.atoms(), isCoordinate) >= 3 &&
           std::ranges::any_of(to.atoms(), isCapacity) &&
           weigh(match_, copy.to->op, "longer_rows", 0.3, "A range of rows is copied to the start of a longer range.");
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  std::vector<Copy> copies_;
  Match match_{"kvcache"};
};

} // namespace

Match matchKvCache(const Traits& traits) { return CacheMatcher(traits).run(); }

} // namespace tilescope::patterns
