#include "core/lift/passes.h"

#include "core/analysis/axes.h"
#include "core/analysis/dependence.h"
#include "core/analysis/thread_values.h"
#include "core/rewrite/reindexer.h"
#include "core/simt/combiner.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

class EffectFreer {
public:
  EffectFreer(Kernel& kernel, const std::set<int>& ordered)
      : kernel_(kernel), facts_(analysis::Facts::of(kernel)), threads_(kernel, facts_),
        axes_(analysis::inferAxes(kernel, {ordered})), uses_(countUses(kernel)) {}

  int run() {
    visit(kernel_.region, 0);
    return changed_;
  }

private:
  void visit(Region& region, AxisSet control) {
    for (Op& op : std::exchange(region.ops, {})) {
      for (Region& nested : op.regions) visit(nested, control | analysis::controlAxes(op, axes_));
      if (op.code == Opcode::Reduce) reductionOrigins_[op.result()] = op.origins;
      if (op.code == Opcode::Store || (op.code == Opcode::Atomic && uses_[op.result()] == 0)) {
        std::vector<ValueId> guards = facts_.conjuncts(op.predicate());
        const bool unpinned = dropChosenThread(op, guards, control);
        if ((op.code == Opcode::Atomic && takeOverReduction(op, guards)) || unpinned) {
          ++changed_;
          Builder builder(kernel_, region, op.origins);
          op.operands[1] = builder.boolean(true);
          for (const ValueId guard : guards) op.operands[1] = builder.apply(Opcode::And, {op.predicate(), guard});
        }
      }
      region.ops.push_back(std::move(op));
    }
  }

  /// `if (t == 0) effect`, where nothing else about the effect depends on `t`, runs once along `t`.
  bool dropChosenThread(Op& op, std::vector<ValueId>& guards, AxisSet control) {
    AxisSet varying = control | axes_[op.index()] | axes_[op.operands[2]];
    AxisSet chosen = 0;
    std::vector<bool> passes(threads_.threadCount(), true);
    for (const ValueId guard : guards) {
      const auto* holds = threads_.of(guard);
      (holds != nullptr ? chosen : varying) |= axes_[guard];
      for (size_t thread = 0; holds != nullptr && thread < passes.size(); ++thread)
        passes[thread] = passes[thread] && (*holds)[thread] != 0;
    }
    int64_t groupSize = 1;
    for (const int axis : threads_.axes())
      if ((chosen & axisBit(axis)) != 0) groupSize *= kernel_.axes[axis].extent.value;
    if (chosen == 0 || (chosen & varying) != 0 ||
        std::ranges::count(passes, true) * groupSize != threads_.threadCount())
      return false;
    op.axes |= chosen;
    std::erase_if(guards, [&](ValueId guard) { return threads_.of(guard) != nullptr; });
    return true;
  }

  /// One atomic of a reduction is an atomic of each of its inputs; and one of an identity does nothing.
  bool takeOverReduction(Op& atomic, std::vector<ValueId>& guards) {
    const ValueId original = atomic.operands[2];
    const uint64_t identity = identityOf(atomic.combiner, kernel_.typeOf(original));
    if (const Op& reduction = facts_.definition(original); reduction.code == Opcode::Reduce &&
                                                           reduction.combiner == atomic.combiner &&
                                                           (reduction.axes & ~atomic.axes) == 0) {
      atomic.axes &= ~reduction.axes;
      atomic.operands[2] = reduction.operands[0];
      guards.push_back(reduction.operands[1]);
      mergeOrigins(atomic.origins, reductionOrigins_[original]);
    }
    const size_t before = guards.size();
    while (facts_.isDefinedBy(atomic.operands[2], Opcode::Select)) {
      const Op& select = facts_.definition(atomic.operands[2]);
      if (!facts_.isConstant(select.operands[2], identity)) break;
      guards.push_back(select.operands[0]);
      atomic.operands[2] = select.operands[1];
    }
    ValueId source = atomic.operands[2];
    while (info(facts_.definition(source).code).signature == Signature::Cast)
      source = facts_.definition(source).operands[0];
    if (identity == 0 && facts_.isDefinedBy(source, Opcode::Load) &&
        !facts_.isConstant(facts_.definition(source).predicate(), 1))
      guards.push_back(facts_.definition(source).predicate());
    return atomic.operands[2] != original || guards.size() != before;
  }

  Kernel& kernel_;
  analysis::Facts facts_;
  analysis::ThreadValues threads_;
  std::vector<AxisSet> axes_;
  std::vector<int> uses_;
  std::map<ValueId, Origins> reductionOrigins_;
  int changed_ = 0;
};

/// In `if (t == 0) y[row] += sum` every thread may read the element, if nothing else touches the array. Gives those
/// arrays.
std::set<int> widenOwnReads(Kernel& kernel) {
  const Survey survey(kernel);
  analysis::ThreadValues threads(survey.kernel, survey.facts);
  std::map<int, std::vector<const Op*>> accesses;
  walk(survey.kernel.region, [&](const Op& op) {
    if (accessesMemory(op.code)) accesses[op.target].push_back(&op);
  });
  std::set<int> widened;
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (op.code != Opcode::Load || op.isVolatile || accesses[op.target].size() != 2) return std::nullopt;
    const Op& store = *accesses[op.target].back();
    const auto isBetween = [](const Op& other) { return !isPure(other.code) && !accessesMemory(other.code); };
    const auto holdsIt = [&](const Op& loop) {
      return isLoop(loop.code) && anyWithin(loop, [&](const Op& inner) { return &inner == &op; });
    };
    if (store.code != Opcode::Store || store.index() != op.index() || store.predicate() != op.predicate() ||
        anyBetween(survey.kernel.region, op, store, isBetween) || findOp(survey.kernel.region, holdsIt) != nullptr)
      return std::nullopt;
    std::vector<ValueId> guards = survey.facts.conjuncts(op.predicate());
    const auto choosesThread = [&](ValueId guard) {
      return threads.of(guard) != nullptr && survey.axes[guard] != 0 &&
             !survey.variesAlong(op.index(), survey.axes[guard]);
    };
    if (std::erase_if(guards, choosesThread) == 0) return std::nullopt;
    widened.insert(op.target);
    const ScalarType type = kernel.accessType(op);
    const ValueId element = builder.load(op.target, type, op.index(), allOf(builder, guards));
    return std::vector{builder.apply(Opcode::Select, {op.predicate(), element, builder.constant(type, 0)})};
  });
  return widened;
}

/// Under `if (t == 0)`, a value is the one at t = 0, which no longer varies with `t`.
void pinToChosenThread(Kernel& kernel) {
  const Survey survey(kernel);
  analysis::ThreadValues threads(survey.kernel, survey.facts);
  const auto pin = [&](Builder& builder, const Op& op, ValueId guard) -> Replacement {
    const AxisSet along = survey.axes[guard];
    const auto* holds =
        std::has_single_bit(along) && survey.variesAlong(op.operands[2], along) ? threads.of(guard) : nullptr;
    const int axis = std::countr_zero(along);
    if (holds == nullptr || survey.variesAlong(op.index(), along) ||
        std::ranges::count(*holds, 1) * kernel.axes[axis].extent.value != threads.threadCount())
      return std::nullopt;
    const int chosen = threads.coordinate(static_cast<int>(std::ranges::find(*holds, 1) - holds->begin()), axis);
    const auto value =
        valueAt(kernel, survey, builder, op.operands[2], axis, builder.integer(ScalarType::I32, chosen), 0);
    if (!value) return std::nullopt;
    builder.append(op).operands[2] = *value;
    return op.results;
  };
  const int pinned = editOps(kernel, survey, [&](Builder& place, const Op& op) -> Replacement {
    if (op.code != Opcode::Store && op.code != Opcode::Atomic) return std::nullopt;
    for (const ValueId guard : survey.facts.conjuncts(op.predicate()))
      if (auto results = tryBuilding(place, [&](Builder& builder) { return pin(builder, op, guard); })) return results;
    return std::nullopt;
  });
  if (pinned > 0) simplify(kernel);
}

} // namespace

Outcome freeEffects(Kernel& kernel) {
  std::set<int> ordered = analysis::orderedBuffers(kernel, analysis::Facts::of(kernel));
  const std::set<int> widened = ordered.empty() ? std::set<int>{} : widenOwnReads(kernel);
  pinToChosenThread(kernel);
  std::erase_if(ordered, [&](int buffer) { return widened.contains(buffer); });
  const int changed = EffectFreer(kernel, ordered).run();
  if (changed == 0) return {false, "no single thread stores a result for the others"};
  return {true, counted(changed, "write") + " by a single thread became a write by the whole tile"};
}

} // namespace tilescope::lift
