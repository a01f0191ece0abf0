#include "core/convert/work_sharing.h"

#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/combiner.h"
#include "core/simt/views.h"

#include <set>

namespace tilescope {
namespace {

using namespace simt;
using analysis::Facts;

constexpr uint64_t largestFactor = uint64_t{1} << 20;

/// How a value depends on the position of its point, and on the number of points.
struct Dependence {
  enum class Kind {
    None, ///< It may still depend on the counter of a shared loop.
    Linear,
    IsFirst,
    IsNotFirst,
    Partial, ///< A point's part of a reduction whose whole does not depend on them.
    Other
  };

  Kind kind = Kind::None;
  int64_t perPosition = 0, perCount = 0;
  bool hasOffset = true;
  ValueId accumulator = -1; ///< Within a shared loop: the carried value that a partial result continues.
  std::optional<Opcode> combiner;
};

using Kind = Dependence::Kind;
const Dependence other{Kind::Other};

/// Who runs a region: all points alike, each for its own iterations of a shared loop, or the first alone.
enum class Runners { All, Sharing, First };

class WorkSharing {
public:
  WorkSharing(const Kernel& kernel, int axis)
      : kernel_(kernel), facts_(Facts::of(kernel)), axis_(axis), of_(kernel.values.size()) {
    visit(kernel.region, Runners::All);
  }

  bool holds = true;

private:
  bool isSteady(ValueId value) const { return of_[value].kind == Kind::None; }
  bool areSteady(std::span<const ValueId> values) const {
    return std::ranges::all_of(values, [&](ValueId value) { return isSteady(value); });
  }

  void visit(const Region& region, Runners runners) {
    for (const Op& op : region.ops) {
      if (!holds) return;
      if (op.code == Opcode::If)
        visitBranch(op, runners);
      else if (isLoop(op.code))
        visitLoop(op, runners);
      else if (op.code == Opcode::Reduce || (!isPure(op.code) && op.code != Opcode::Load))
        holds = allows(op, runners);
      else
        for (const ValueId result : op.results) of_[result] = resultOf(op, runners);
      if (accessesMemory(op.code) && kernel_.buffers[op.target].space == MemorySpace::Local) holds = false;
    }
  }

  bool allows(const Op& op, Runners runners) {
    const std::span operands(op.operands);
    switch (op.code) {
    case Opcode::Yield: return true;
    case Opcode::ExitUnless: return areSteady(operands);
    case Opcode::Barrier: return runners == Runners::All;
    case Opcode::Reduce: return runners == Runners::All && isSteady(operands[1]) && isPart(operands[0], op.combiner);
    case Opcode::Trap: return true;
    case Opcode::Print: return runners != Runners::All && areSteady(operands);
    default: break;
    }
    if (!writesMemory(op.code) || !isSteady(op.index())) return false;
    if (runners == Runners::All && (!isSteady(op.predicate()) || isAtomic(op.code)))
      for (const ValueId result : op.results) of_[result] = other;
    if (runners != Runners::Sharing && of_[op.predicate()].kind == Kind::IsFirst) return areSteady(writtenValues(op));
    if (!isSteady(op.predicate())) return false;
    if (runners != Runners::All || op.code == Opcode::Store) return areSteady(writtenValues(op));
    return op.code == Opcode::Atomic && isPart(writtenValues(op).front(), op.combiner);
  }

  /// Whether to combine the value over all points gives a result that does not depend on them.
  bool isPart(ValueId value, Opcode combiner) const {
    if (!isSteady(value)) return of_[value].kind == Kind::Partial && of_[value].combiner == combiner;
    const bool isSum = combiner == Opcode::Add || combiner == Opcode::FAdd;
    return rewrite::isIdempotent(combiner) || (isSum && facts_.isConstant(value, 0)) ||
           facts_.isConstant(value, identityOf(combiner, kernel_.typeOf(value)));
  }

  Dependence resultOf(const Op& op, Runners runners) const {
    const bool isOfBlocks = axis_ < threadAxis(0);
    if (op.code == Opcode::Index && op.target == axis_) return {Kind::Linear, 1, 0, false};
    if (op.code == (isOfBlocks ? Opcode::GridDim : Opcode::BlockDim) && op.target == axis_ % 3)
      return {Kind::Linear, 0, 1, false};
    if (areSteady(op.operands)) return {};
    if (op.code == Opcode::Select && isSteady(op.operands[0])) return merged(op.operands[1], op.operands[2], runners);
    const bool isPartial = std::ranges::any_of(op.operands, [&](ValueId id) { return of_[id].kind == Kind::Partial; });
    return isPartial ? accumulated(op, runners) : positional(op);
  }

  Dependence positional(const Op& op) const {
    const size_t varying = isSteady(op.operands[0]) ? op.operands.size() - 1 : 0;
    Dependence result = of_[op.operands[varying]];
    const ValueId second = op.operands[op.operands.size() - 1 - varying];
    if (op.code == Opcode::And && result.kind == Kind::IsFirst && isSteady(second)) return result;
    if (result.kind != Kind::Linear) return other;
    const bool isCast = op.code == Opcode::SExt || op.code == Opcode::ZExt || op.code == Opcode::Trunc;
    if (isCast) return byteSize(kernel_.typeOf(op.result())) >= 4 ? result : other;
    if (!isSteady(second)) return other;
    if (op.code == Opcode::Add || (op.code == Opcode::Sub && varying == 0)) {
      result.hasOffset = true;
      return result;
    }
    const auto constant = facts_.constant(second);
    if ((op.code == Opcode::Eq || op.code == Opcode::Ne) && constant == 0 && !result.hasOffset && result.perCount == 0)
      return {op.code == Opcode::Eq ? Kind::IsFirst : Kind::IsNotFirst};
    const bool shifts = op.code == Opcode::Shl && varying == 0 && constant.value_or(64) <= 20;
    const uint64_t factor = shifts ? uint64_t{1} << *constant : op.code == Opcode::Mul ? constant.value_or(0) : 0;
    if (factor == 0 || factor > largestFactor || std::cmp_greater(result.perPosition + result.perCount, largestFactor))
      return other;
    result.perPosition *= static_cast<int64_t>(factor);
    result.perCount *= static_cast<int64_t>(factor);
    return result;
  }

  Dependence accumulated(const Op& op, Runners runners) const {
    const bool isFloatSum = op.code == Opcode::Fma || op.code == Opcode::FSub;
    const Opcode combiner = isFloatSum ? Opcode::FAdd : op.code == Opcode::Sub ? Opcode::Add : op.code;
    if (!isCombiner(combiner) || runners == Runners::First) return other;
    const bool commutes = combiner == op.code;
    const size_t own = op.code == Opcode::Fma ? 2 : commutes && isSteady(op.operands[0]) ? 1 : 0;
    Dependence result = of_[op.operands[own]];
    if (result.kind != Kind::Partial || result.combiner.value_or(combiner) != combiner) return other;
    result.combiner = combiner;
    for (size_t at = 0; at < op.operands.size(); ++at)
      if (at != own &&
          !(runners == Runners::Sharing ? isSteady(op.operands[at]) : commutes && isPart(op.operands[at], combiner)))
        return other;
    return result;
  }

  /// Of a value that is one of two, by a choice that does not depend on the points.
  Dependence merged(ValueId first, ValueId second, Runners runners) const {
    if (isSteady(first) && isSteady(second)) return {};
    if (!of_[first].combiner) std::swap(first, second);
    const Dependence &a = of_[first], &b = of_[second];
    if (a.kind != Kind::Partial) return other;
    if (runners != Runners::Sharing) return a.combiner && isPart(second, *a.combiner) ? a : other;
    return b.kind == Kind::Partial && a.accumulator == b.accumulator && (!b.combiner || a.combiner == b.combiner)
               ? a
               : other;
  }

  void visitBranch(const Op& op, Runners runners) {
    const BranchView branch(op);
    const Kind condition = of_[branch.condition()].kind;
    if (condition == Kind::None) {
      for (const Region& arm : op.regions) visit(arm, runners);
      for (size_t at = 0; at < op.results.size(); ++at)
        of_[op.results[at]] = merged(branch.yielded(true)[at], branch.yielded(false)[at], runners);
      return;
    }
    const bool isTaken = condition == Kind::IsFirst;
    holds = (isTaken || condition == Kind::IsNotFirst) && runners != Runners::Sharing &&
            branch.arm(!isTaken).ops.size() == 1;
    visit(branch.arm(isTaken), Runners::First);
    for (const ValueId result : op.results) of_[result] = other;
  }

  void visitLoop(const Op& op, Runners runners) {
    const LoopView loop(op);
    if (!areSteady(loop.bounds())) return visitSharedLoop(op, runners);
    for (size_t at = 0; at < loop.carried().size(); ++at)
      of_[loop.carried()[at]] = isSteady(loop.initial()[at]) || of_[loop.initial()[at]].kind == Kind::Partial
                                    ? of_[loop.initial()[at]]
                                    : other;
    visit(loop.body(), runners);
    for (size_t at = 0; at < loop.carried().size(); ++at) {
      const Dependence result = merged(loop.carried()[at], loop.next()[at], runners);
      holds = holds && result.kind == of_[loop.carried()[at]].kind;
      if (loop.isCounted()) of_[op.results[at]] = result;
    }
  }

  void visitSharedLoop(const Op& op, Runners runners) {
    const LoopView loop(op);
    const Dependence &start = of_[loop.start()], &step = of_[loop.step()];
    holds = runners == Runners::All && isSteady(loop.end()) && start.kind == Kind::Linear && start.perCount == 0 &&
            step.kind == Kind::Linear && step.perPosition == 0 && !step.hasOffset &&
            step.perCount == start.perPosition && keepsIterationsApart(loop.body());
    for (const ValueId carried : loop.carried()) of_[carried] = {.kind = Kind::Partial, .accumulator = carried};
    visit(loop.body(), Runners::Sharing);
    for (size_t at = 0; at < op.results.size(); ++at) {
      const Dependence& next = of_[loop.next()[at]];
      const bool accumulates = next.kind == Kind::Partial && next.accumulator == loop.carried()[at] && next.combiner &&
                               isPart(loop.initial()[at], *next.combiner);
      of_[op.results[at]] = accumulates ? Dependence{.kind = Kind::Partial, .combiner = next.combiner} : other;
    }
  }

  /// An iteration that may read what another writes is right only for blocks that give both to one thread.
  bool keepsIterationsApart(const Region& body) const {
    std::set<std::pair<int, ValueId>> stores;
    std::set<int> stored;
    std::set<ValueId> fromMemory;
    walk(body, [&](const Op& op) {
      if (op.code == Opcode::Store) stores.emplace(*stored.insert(op.target).first, op.index());
      if (accessesMemory(op.code) || !op.regions.empty() ||
          std::ranges::any_of(op.operands, [&](ValueId operand) { return fromMemory.contains(operand); }))
        fromMemory.insert(op.results.begin(), op.results.end());
    });
    bool areApart = true;
    walk(body, [&](const Op& op) {
      if (op.code == Opcode::Load && stored.contains(op.target))
        areApart = areApart && stores.contains({op.target, op.index()}) && !fromMemory.contains(op.index());
    });
    return areApart;
  }

  const Kernel& kernel_;
  Facts facts_;
  int axis_;
  std::vector<Dependence> of_;
};

} // namespace

bool sharesOutWork(const Kernel& kernel, int axis) { return WorkSharing(kernel, axis).holds; }

} // namespace tilescope
