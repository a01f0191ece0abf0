#include "core/advisor/profile/load_timing.h"

#include "core/base/walk.h"
#include "core/simt/views.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

using namespace simt;

/// nvcc unrolls a loop by four, and starts the loads of those iterations together.
constexpr double unrolledShare = 0.25;

class LoadTimer {
public:
  LoadTimer(const Kernel& kernel, const Unrolling& unrolling) : kernel_(kernel), unrolling_(unrolling) {}

  LoadTiming time() && {
    visit(kernel_.region, 1);
    return std::move(timing_);
  }

private:
  bool isGlobal(const Op& op, Opcode code) const {
    return op.code == code && kernel_.buffers[op.target].space == MemorySpace::Global;
  }
  bool fences(const Op& op) const { return synchronises(op.code) || isGlobal(op, Opcode::Store); }

  /// Loads overlap, and a warp waits once for them all, unless a barrier, a store or an address comes between.
  void visit(const Region& region, double share) {
    for (const Op& op : region.ops) {
      if (isGlobal(op, Opcode::Load) && !timing_.hoisted.contains(&op)) {
        if (inFlight_.empty() || inFlight_.contains(op.index())) {
          timing_.waits[&op] = share;
          inFlight_.clear();
        }
        inFlight_.insert(op.results.begin(), op.results.end());
      } else if (std::ranges::any_of(op.operands, [&](ValueId value) { return inFlight_.contains(value); })) {
        inFlight_.insert(op.results.begin(), op.results.end());
      }
      if (fences(op) || isLoop(op.code)) inFlight_.clear();
      if (isLoop(op.code)) hoistFrom(op);
      for (const Region& nested : op.regions)
        visit(nested, !isLoop(op.code) ? share : overlapsIterations(op) ? unrolledShare : 1);
      if (isLoop(op.code)) inFlight_.clear();
    }
  }

  bool overlapsIterations(const Op& loop) const {
    const bool isWhole = unrolling_.isUnrolled(loop);
    return (isWhole || stepsByConstant(loop)) && !anyWithin(loop, [&](const Op& inner) {
             return fences(inner) || (&inner != &loop && !inner.regions.empty() && !isWhole);
           });
  }

  /// nvcc does not divide by a run-time stride, such as the size of the grid, to count the iterations.
  bool stepsByConstant(const Op& op) const {
    const LoopView loop(op);
    const auto isCarried = [&](ValueId value) { return std::ranges::count(loop.carried(), value) > 0; };
    return anyWithin(op, [&](const Op& step) {
      return (step.code == Opcode::Add || step.code == Opcode::Sub) &&
             std::ranges::count(loop.next(), step.result()) > 0 && isCarried(step.operands[0]) &&
             unrolling_.constant(step.operands[1]).has_value();
    });
  }

  void hoistFrom(const Op& loop) {
    if (anyWithin(loop, [&](const Op& inner) { return fences(inner) || isAtomic(inner.code); })) return;
    const Region& body = loop.regions.front();
    std::set<ValueId> varying(body.arguments.begin(), body.arguments.end());
    walk(body, [&](const Op& op) {
      const bool isFixed = std::ranges::none_of(op.operands, [&](ValueId value) { return varying.contains(value); });
      if (isFixed && isGlobal(op, Opcode::Load) && !op.isVolatile)
        timing_.hoisted.insert(&op);
      else if (!isFixed || !isPure(op.code) || !op.regions.empty())
        varying.insert(op.results.begin(), op.results.end());
      for (const Region& nested : op.regions) varying.insert(nested.arguments.begin(), nested.arguments.end());
    });
  }

  const Kernel& kernel_;
  const Unrolling& unrolling_;
  LoadTiming timing_;
  std::set<ValueId> inFlight_; ///< What the latest loads give, and what is computed from that.
};

} // namespace

LoadTiming timeLoads(const Kernel& kernel, const Unrolling& unrolling) { return LoadTimer(kernel, unrolling).time(); }

} // namespace tilescope::advisor
