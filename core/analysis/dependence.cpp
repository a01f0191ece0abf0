#include "core/analysis/dependence.h"

#include "core/analysis/accesses.h"
#include "core/analysis/axes.h"
#include "core/analysis/overlap.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::analysis {
namespace {

using namespace simt;

class Dependences {
public:
  Dependences(const Kernel& kernel, const Facts& facts)
      : kernel_(kernel), facts_(facts), axes_(inferAxes(kernel)), overlaps_(kernel, facts, axes_),
        accesses_(kernel, facts) {}

  bool needsOrder(int buffer) const {
    const std::vector<Access>& accesses = accesses_.of(buffer);
    if (kernel_.buffers[buffer].parameter < 0) return !accesses.empty();
    if (!accesses_.isWritten(buffer)) return false;
    if (accesses_.hasFence() || accesses.size() > maxAccessesCompared) return true;
    for (size_t first = 0; first < accesses.size(); ++first)
      for (size_t second = first; second < accesses.size(); ++second)
        if (conflict(accesses[first], accesses[second])) return true;
    return false;
  }

private:
  /// Whether the order of `a` and the later, or same, `b` may matter.
  bool conflict(const Access& a, const Access& b) const {
    if (!writesMemory(a.op->code) && !writesMemory(b.op->code)) return false;
    if (accesses_.commute(*a.op, *b.op)) return false;
    if (differInResidue(a.index, b.index)) return false;
    // In one op a lane always sits in the same hardware thread, whose stores keep their order.
    const bool isOneStore = &a == &b && a.op->code == Opcode::Store && overlaps_.loopAxesOf(*a.op) == 0;
    const auto movesIn = [&](const Op* loop) {
      return loop->code == Opcode::For && facts_.isComputedFrom(a.op->index(), loop->regions.front().arguments.front());
    };
    if (isOneStore && std::ranges::all_of(commonLoops(a, b), movesIn)) return syncBetween(a, b);
    if (mayMeetAcrossIterations(a, b)) return true;
    if (standTogether(a, b) && commonLoops(a, b).empty() && isReadByItsWriterAlone(*a.op, *b.op)) return false;
    if (syncBetween(a, b)) return true;
    // A value that has passed between threads may let one write what another has read.
    if (a.exchangesBefore != b.exchangesBefore && a.index != b.index &&
        !(a.op->code == Opcode::Store && b.op->code == Opcode::Store))
      return true;
    return &a != &b && mayMeetInOneIteration(a, b) && !updatesOwnElement(*a.op, *b.op);
  }

  /// The data itself then orders the two, provided that the load is not broadcast.
  bool updatesOwnElement(const Op& load, const Op& store) const {
    if (load.code != Opcode::Load || store.code != Opcode::Store || load.index() != store.index()) return false;
    const AxisSet stored = axes_[store.operands[2]] | axes_[store.predicate()];
    return (stored & ~axes_[load.index()]) == 0 && facts_.isComputedFrom(store.operands[2], load.result()) &&
           (overlaps_.loopAxesOf(store) == 0 || overlaps_.pointsAreApart(store));
  }

  /// Then no barrier matters: two threads that read one element would both write it, which is a race.
  bool isReadByItsWriterAlone(const Op& load, const Op& store) const {
    if (!updatesOwnElement(load, store) || load.isVolatile) return false;
    const auto isAffine = [&](int axis) {
      const auto stride = strideAlong(facts_, axes_, store.index(), axis);
      return stride && !stride->terms().empty();
    };
    const AxisSet threads = kernel_.axesOfKind(Axis::Kind::Thread) &
                            (overlaps_.loopAxesOf(store) != 0 ? axes_[store.index()] : ~AxisSet{0});
    return facts_.implies(load.predicate(), store.predicate()) && std::ranges::all_of(axesIn(threads), isAffine);
  }

  static bool standTogether(const Access& a, const Access& b) {
    return std::ranges::equal(a.path, b.path, {}, &Enclosing::region, &Enclosing::region);
  }

  static bool syncBetween(const Access& a, const Access& b) {
    const std::vector<const Op*> loops = commonLoops(a, b);
    return a.syncsBefore != b.syncsBefore || (!loops.empty() && anyWithin(*loops.front(), ordersThreads));
  }

  bool mayMeetInOneIteration(const Access& a, const Access& b) const {
    for (size_t depth = 0; depth < std::min(a.path.size(), b.path.size()); ++depth)
      if (a.path[depth].op == b.path[depth].op && a.path[depth].region != b.path[depth].region) return false;
    if (a.index.type() != b.index.type()) return true;
    const auto distance = facts_.exactRange(b.index - a.index);
    const bool hasOnePoint = (overlaps_.loopAxesOf(*a.op) | overlaps_.loopAxesOf(*b.op)) == 0;
    if (hasOnePoint && distance && distance->excludesZero()) return false;
    return (hasOnePoint && a.index == b.index) || !overlaps_.neverMeet(*a.op, *b.op);
  }

  bool mayMeetAcrossIterations(const Access& a, const Access& b) const {
    return std::ranges::any_of(commonLoops(a, b),
                               [&](const Op* loop) { return !accesses_.iterationsAreApart(*loop, a, b); });
  }

  const Kernel& kernel_;
  const Facts& facts_;
  std::vector<AxisSet> axes_;
  Overlaps overlaps_;
  Accesses accesses_;
};

} // namespace

std::set<int> orderedBuffers(const Kernel& kernel, const Facts& facts) {
  const Dependences dependences(kernel, facts);
  std::set<int> ordered;
  for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer)
    if (dependences.needsOrder(buffer)) ordered.insert(buffer);
  return ordered;
}

} // namespace tilescope::analysis
