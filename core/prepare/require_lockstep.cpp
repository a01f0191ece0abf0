#include "core/prepare/passes.h"

#include "core/analysis/axes.h"
#include "core/analysis/thread_values.h"
#include "core/base/diagnostic.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>
#include <set>
#include <span>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;

bool isWarpOp(const Op& op) { return info(op.code).effect == Effect::WarpSync && op.code != Opcode::ActiveMask; }
bool isBarrier(const Op& op) { return info(op.code).effect == Effect::BlockSync; }

/// The values that decide whether a loop goes on, or decide those, through any number of iterations.
std::set<ValueId> exitInputs(const Op& loop) {
  std::set<ValueId> inputs{exitOf(loop).operands[0]};
  const auto follow = [&](const Op& op) {
    const auto isInput = [&](ValueId value) { return inputs.contains(value); };
    if (op.regions.empty()) {
      if (std::ranges::any_of(op.results, isInput)) inputs.insert(op.operands.begin(), op.operands.end());
      return;
    }
    for (const Region& region : op.regions) {
      const std::vector<ValueId>& yielded = region.ops.back().operands;
      const size_t firstCarried = region.arguments.size() - std::min(region.arguments.size(), yielded.size());
      for (size_t at = 0; at < yielded.size(); ++at)
        if ((op.code != Opcode::Loop && isInput(op.results[at])) ||
            (isLoop(op.code) && isInput(region.arguments[firstCarried + at])))
          inputs.insert(yielded[at]);
    }
    if (&op == &loop || std::ranges::none_of(op.results, isInput)) return;
    inputs.insert(op.operands.begin(), op.operands.end());
    if (op.code == Opcode::Loop) inputs.insert(exitOf(op).operands.begin(), exitOf(op).operands.end());
  };
  for (size_t before = 0; before != inputs.size();) {
    before = inputs.size();
    follow(loop);
    walk(loop.regions.front(), follow);
  }
  return inputs;
}

/// A loop waits if its exit polls one address in a way that cannot itself bring the end nearer.
void refuseWaiting(const Kernel& kernel, const analysis::Facts& facts, const Op& loop) {
  const Region& body = loop.regions.front();
  std::set<ValueId> changing(body.arguments.begin(), body.arguments.end());
  std::vector<const Op*> swaps;
  walk(body, [&](const Op& op) {
    const bool changes = std::ranges::any_of(op.operands, [&](ValueId value) { return changing.contains(value); });
    if (changes || !isPure(op.code)) changing.insert(op.results.begin(), op.results.end());
    for (const Region& nested : op.regions) changing.insert(nested.arguments.begin(), nested.arguments.end());
    if (op.code == Opcode::AtomicCas) swaps.push_back(&op);
  });
  const bool hasBarrier = anyWithin(loop, isBarrier);
  const bool hasFence = anyWithin(loop, [](const Op& op) { return op.code == Opcode::Fence; });
  const std::set<ValueId> inputs = exitInputs(loop);
  walk(body, [&](const Op& op) {
    const bool polls = isAtomic(op.code) || (op.code == Opcode::Load && (op.isVolatile || hasFence));
    if (!polls || !inputs.contains(op.result()) || changing.contains(op.index())) return;
    const MemorySpace space = kernel.buffers[op.target].space;
    if (space == MemorySpace::Local || (space == MemorySpace::Shared && hasBarrier)) return;
    const bool counts = op.code == Opcode::Atomic && (op.combiner == Opcode::Add || op.combiner == Opcode::FAdd) &&
                        !facts.isConstant(op.operands[2], 0);
    const bool retries = std::ranges::any_of(swaps, [&](const Op* swap) {
      return swap->target == op.target && swap->index() == op.index() && changing.contains(swap->operands[2]);
    });
    if (!counts && !retries)
      refuse(op.origins, "this loop waits for another thread to write '" + kernel.buffers[op.target].name + "'",
             "The lanes of a tile move together and cannot wait for each other: use an atomic update, a barrier or a "
             "second kernel.");
  });
}

/// Finds warp ops and barriers that threads could meet at from different places in the code.
class MeetingCheck {
public:
  MeetingCheck(const Kernel& kernel, int lanes)
      : facts_(analysis::Facts::of(kernel)), threads_(kernel, facts_), lanes_(axisBit(lanes)),
        axes_(analysis::inferAxes(kernel, {.warpLanes = lanes_})) {
    collect(kernel.region);
  }

  void run() {
    for (const Site& site : sites_)
      for (size_t depth = 0; depth < site.path.size(); ++depth) {
        if (!mayLeaveOut(site, site.path[depth])) continue;
        const Site* wall = barrierAfter(site, depth);
        for (const Site& other : sites_)
          if ((wall == nullptr || (&other < wall && !liesBefore(other, site, *wall))) &&
              couldPair(*site.op, *other.op) && isReachedInstead(site, depth, other))
            report(*site.op, *other.op);
      }
  }

private:
  struct Step {
    const Op* op;
    size_t region;

    bool operator==(const Step&) const = default;
  };

  struct Site {
    const Op* op;
    std::vector<Step> path;
  };

  void collect(const Region& region) {
    for (const Op& op : region.ops) {
      if (isWarpOp(op) || isBarrier(op)) sites_.push_back({&op, path_});
      for (size_t at = 0; at < op.regions.size(); ++at) {
        path_.push_back({&op, at});
        collect(op.regions[at]);
        path_.pop_back();
      }
    }
  }

  /// Axes miss a warp's number that is computed from several of the block's dimensions; enumeration finds it.
  bool differsInWarp(ValueId value) {
    const auto [known, isNew] = differsInWarp_.emplace(value, (axes_[value] & lanes_) != 0);
    if (!isNew || !known->second) return known->second;
    const Op& op = facts_.definition(value);
    if (const auto* bits = threads_.of(value)) {
      known->second = false;
      for (size_t thread = 0; thread < bits->size(); ++thread)
        known->second |= (*bits)[thread] != (*bits)[thread - thread % warpSize];
    } else if (isWarpNumber(op)) {
      known->second = false;
    } else if (isPure(op.code) && !crossesLanes(op.code) && !op.operands.empty()) {
      known->second = std::ranges::any_of(op.operands, [&](ValueId operand) { return differsInWarp(operand); });
    }
    return known->second;
  }

  /// Whether the op is like `(blockIdx.x * blockDim.x + threadIdx.x) / 32`.
  bool isWarpNumber(const Op& op) {
    const bool shifts = op.code == Opcode::LShr || op.code == Opcode::AShr;
    if (!shifts && op.code != Opcode::UDiv && op.code != Opcode::SDiv) return false;
    const auto by = facts_.constant(op.operands[1]);
    return by && (shifts ? *by >= 5 : *by % warpSize == 0) && differsOnlyInLowBits(op.operands[0]);
  }

  /// Whether the lanes of each warp agree in all but the five lowest bits.
  bool differsOnlyInLowBits(ValueId value) {
    if (const auto* bits = threads_.of(value)) {
      for (size_t thread = 0; thread < bits->size(); ++thread)
        if ((*bits)[thread] / warpSize != (*bits)[thread - thread % warpSize] / warpSize) return false;
      return true;
    }
    if (!facts_.isDefinedBy(value, Opcode::Add)) return false;
    const std::vector<ValueId>& terms = facts_.definition(value).operands;
    const auto isWholeWarps = [&](ValueId term) {
      return !differsInWarp(term) && facts_.isDefinedBy(term, Opcode::Mul) &&
             facts_.constant(facts_.definition(term).operands[1]).value_or(1) % warpSize == 0;
    };
    return (isWholeWarps(terms[0]) && differsOnlyInLowBits(terms[1])) ||
           (isWholeWarps(terms[1]) && differsOnlyInLowBits(terms[0]));
  }

  /// Whether the branch or loop may keep from the site a thread that the site waits for.
  bool mayLeaveOut(const Site& site, const Step& step) {
    const auto* taken = step.op->code == Opcode::If ? threads_.of(step.op->operands[0]) : nullptr;
    // A barrier that only some threads reach is undefined in CUDA, so only a proven one is worth a refusal.
    if (isBarrier(*site.op)) return taken != nullptr && analysis::controlAxes(*step.op, axes_) != 0;
    if ((analysis::controlAxes(*step.op, axes_) & lanes_) == 0) return false;
    if (step.op->code == Opcode::If && !differsInWarp(step.op->operands[0])) return false;
    const ValueId mask = site.op->operands[0];
    const auto namesLiveLanes = [&](ValueId lanes) {
      return facts_.isDefinedBy(lanes, Opcode::Ballot) || facts_.isDefinedBy(lanes, Opcode::ActiveMask);
    };
    if (namesLiveLanes(mask) || (facts_.isDefinedBy(mask, Opcode::And) &&
                                 std::ranges::any_of(facts_.definition(mask).operands, namesLiveLanes)))
      return false;
    if (taken == nullptr) return true;
    const auto* named = threads_.of(mask);
    for (int thread = 0; thread < threads_.threadCount(); ++thread) {
      if ((*taken)[thread] == step.region) continue;
      for (int lane = 0; lane < warpSize; ++lane) {
        const bool isNamed = named == nullptr || (((*named)[thread] >> lane) & 1) != 0;
        if (isNamed && (*taken)[thread - thread % warpSize + lane] == step.region) return true;
      }
    }
    return false;
  }

  /// The first barrier that a thread must come to once the control op at `depth` has kept it from a warp op. It gets
  /// no further while its partners wait.
  const Site* barrierAfter(const Site& site, size_t depth) const {
    const auto isWall = [&](const Site& other) {
      return &other > &site && isBarrier(*other.op) && other.path.size() <= depth &&
             std::ranges::equal(other.path, std::span(site.path).first(other.path.size()));
    };
    const auto wall = std::ranges::find_if(sites_, isWall);
    return isBarrier(*site.op) || wall == sites_.end() ? nullptr : &*wall;
  }

  /// Whether only a loop round the barrier leads from `site` back to `other`.
  static bool liesBefore(const Site& other, const Site& site, const Site& barrier) {
    const size_t shared = std::ranges::mismatch(other.path, site.path).in1 - other.path.begin();
    const auto between = std::span(site.path).first(std::max(shared, barrier.path.size())).subspan(barrier.path.size());
    const bool isOtherArm =
        shared < std::min(other.path.size(), site.path.size()) && other.path[shared].op == site.path[shared].op;
    return &other <= &site && !isOtherArm &&
           std::ranges::none_of(between, [](const Step& step) { return isLoop(step.op->code); });
  }

  bool couldPair(const Op& a, const Op& b) const {
    if (isBarrier(a) || a.code != b.code) return isBarrier(a) && isBarrier(b);
    return !facts_.constant(a.operands[0]) || !facts_.constant(b.operands[0]) || a.operands[0] == b.operands[0];
  }

  /// Whether a thread that the control op at `depth` keeps from `site` may come to `other`.
  static bool isReachedInstead(const Site& site, size_t depth, const Site& other) {
    for (size_t at = 0; at <= depth; ++at) {
      if (at == other.path.size() || other.path[at].op != site.path[at].op)
        return &other > &site && !isBarrier(*site.op);
      if (other.path[at].region != site.path[at].region) return at == depth;
      if (at < depth && isLoop(site.path[at].op->code) && !isBarrier(*site.op)) return true;
    }
    return false;
  }

  [[noreturn]] static void report(const Op& op, const Op& other) {
    const std::string there = std::to_string(userRange(other.origins).line);
    if (isBarrier(op))
      throw Refusal({"E301", userRange(op.origins),
                     "divergent barrier: some threads wait here, and others wait at the barrier on line " + there,
                     "Move the barrier out of the branch."});
    refuse(op.origins, "threads named in this warp operation's mask may skip it and reach the one on line " + there,
           "Move it out of the divergent code, or give it a mask from __ballot_sync that names only the threads that "
           "reach it.");
  }

  analysis::Facts facts_;
  analysis::ThreadValues threads_;
  AxisSet lanes_;
  std::vector<AxisSet> axes_;
  std::map<ValueId, bool> differsInWarp_;
  std::vector<Site> sites_;
  std::vector<Step> path_;
};

} // namespace

void requireLockstep(const Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  bool syncsUnderControl = false;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Loop) refuseWaiting(kernel, facts, op);
    if (!op.regions.empty())
      syncsUnderControl |= anyWithin(op, [](const Op& inner) { return synchronises(inner.code); });
  });
  if (!syncsUnderControl) return;
  Kernel inWarps = kernel;
  const int lanes = splitAxis(inWarps, fuseThreadAxes(inWarps), warpSize);
  simplify(inWarps);
  MeetingCheck(inWarps, lanes).run();
}

} // namespace tilescope::prepare
