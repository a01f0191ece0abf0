#include "core/lift/passes.h"

#include "core/analysis/overlap.h"
#include "core/lift/row_read.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

using WritersByBuffer = std::map<int, Writers>;

void forgetWritesIn(const Op& op, WritersByBuffer& state) {
  for (const Region& nested : op.regions)
    for (const int buffer : writtenBuffers(nested)) state[buffer] = {.areAll = false};
}

/// Finds the writers of each load from a buffer that is written.
void findWriters(const Region& region, WritersByBuffer state, const Op* loop, std::map<const Op*, Writers>& found) {
  for (const Op& op : region.ops) {
    if (op.code == Opcode::Load && state.contains(op.target)) found[&op] = state[op.target];
    if (writesMemory(op.code)) {
      Writers& writers = state[op.target];
      writers.stores.insert(writers.stores.begin(), &op);
      writers.loop = loop;
    }
    if (op.regions.empty()) continue;
    WritersByBuffer inside = state;
    if (isLoop(op.code)) forgetWritesIn(op, inside);
    for (const Region& nested : op.regions)
      findWriters(nested, inside, loop == nullptr && isLoop(op.code) ? &op : loop, found);
    forgetWritesIn(op, state);
  }
}

class Forwarder {
public:
  Forwarder(Kernel& kernel, const Survey& survey, bool testsWriters)
      : kernel_(kernel), survey_(survey), testsWriters_(testsWriters),
        overlaps_(survey.kernel, survey.facts, survey.axes) {
    findWriters(survey.kernel.region, {}, nullptr, writers_);
    std::map<int, size_t> counts;
    walk(survey.kernel.region, [&](const Op& op) { counts[op.target] += writesMemory(op.code) ? 1 : 0; });
    for (auto& [load, writers] : writers_) writers.areAll |= writers.stores.size() == counts[load->target];
  }

  Replacement forward(Builder& builder, const Op& load) {
    const auto writers = writers_.find(&load);
    if (writers == writers_.end() || writers->second.stores.empty()) return std::nullopt;
    const bool isGlobal = kernel_.buffers[load.target].parameter >= 0;
    auto value = isGlobal && load.isVolatile ? std::nullopt : ownValue(load, writers->second);
    if (!value && !isGlobal) value = readLatestRow(kernel_, survey_, builder, load, writers->second);
    if (!value && !isGlobal) value = readStaged(kernel_, survey_, builder, load, writers->second);
    if (!value && testsWriters_) value = readAnyRow(kernel_, survey_, builder, load, writers->second);
    if (!value) return std::nullopt;
    const ValueId zero = builder.constant(builder.typeOf(*value), 0);
    return std::vector{builder.apply(Opcode::Select, {load.predicate(), *value, zero})};
  }

private:
  /// What the same thread stored there at the same point.
  std::optional<ValueId> ownValue(const Op& load, const Writers& writers) const {
    const auto isOwn = [&](const Op* store) { return store->index() == load.index(); };
    const auto own = std::ranges::find_if(writers.stores, isOwn);
    if (own == writers.stores.end()) return std::nullopt;
    const Op& store = **own;
    // Another thread's point of a later store may meet this one's, if a barrier stands between.
    const auto missesLoad = [&](const Op* later) {
      return overlaps_.neverMeet(*later, load) && !hasBarrierBetween(store, load);
    };
    const bool isSound = store.code == Opcode::Store && store.axes == 0 &&
                         survey_.facts.implies(load.predicate(), store.predicate()) &&
                         std::all_of(writers.stores.begin(), own, missesLoad) && overlaps_.pointsAreApart(store);
    return isSound ? std::optional(store.operands[2]) : std::nullopt;
  }

  bool hasBarrierBetween(const Op& store, const Op& load) const {
    if (accessesSpace(survey_.kernel, load, MemorySpace::Local)) return false;
    const auto orders = [](const Op& op) { return synchronises(op.code) || op.code == Opcode::Fence; };
    return load.isVolatile || anyBetween(survey_.kernel.region, store, load, orders);
  }

  Kernel& kernel_;
  const Survey& survey_;
  bool testsWriters_;
  analysis::Overlaps overlaps_;
  std::map<const Op*, Writers> writers_;
};

Outcome forwardAll(Kernel& kernel, bool testsWriters) {
  const Survey survey(kernel);
  Forwarder forwarder(kernel, survey, testsWriters);
  const Op* stuck = nullptr;
  const int forwarded = editOps(kernel, survey, [&](Builder& place, const Op& op) -> Replacement {
    if (op.code != Opcode::Load || !survey.written.contains(op.target)) return std::nullopt;
    auto value = tryBuilding(place, [&](Builder& builder) { return forwarder.forward(builder, op); });
    if (!value && stuck == nullptr && kernel.buffers[op.target].parameter < 0) stuck = &op;
    return value;
  });
  if (forwarded > 0) return {true, counted(forwarded, "load") + " gave way to the value that had been stored there"};
  if (stuck == nullptr) return {};
  return {false, "could not tell which thread wrote the element of '" + kernel.buffers[stuck->target].name +
                     "' that line " + std::to_string(userRange(stuck->origins).line) + " reads"};
}

} // namespace

Outcome forwardStores(Kernel& kernel) { return forwardAll(kernel, false); }

Outcome forwardStoresByTests(Kernel& kernel) {
  const auto readsShared = [&](const Op& op) {
    return op.code == Opcode::Load && accessesSpace(kernel, op, MemorySpace::Shared);
  };
  const Outcome outcome = findOp(kernel.region, readsShared) == nullptr ? Outcome{} : forwardAll(kernel, true);
  return outcome.applied ? outcome : Outcome{};
}

} // namespace tilescope::lift
