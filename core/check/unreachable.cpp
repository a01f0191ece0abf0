#include "core/check/unreachable.h"

#include "core/check/terms.h"
#include "core/sim/simt/thread_faults.h"

#include "core/simt/views.h"
#include <span>

namespace tilescope::check {
namespace {

using simt::Op;
using simt::Opcode;
using simt::ValueId;

constexpr int64_t maxSteps = 2'000'000;
/// After so many, a loop is taken to go on with any values.
constexpr int maxFollowedIterations = 40;

/// Runs a thread on unknown arguments, and takes each side of a branch that what is known so far leaves open.
class Explorer {
public:
  /// Without a `thread`, it stands for all of them.
  Explorer(const simt::Kernel& kernel, const Dim3& block, std::optional<Dim3> thread, std::set<const Op*>& unreached,
           int64_t& stepsLeft)
      : terms_(kernel, block, thread), values_(kernel.values.size()), unreached_(unreached), stepsLeft_(stepsLeft) {}

  /// Returns whether it can get to the region's end. `mayExit` is set at a loop's exit that may be taken.
  bool visit(const simt::Region& region, Assumptions assumed, bool* mayExit = nullptr) {
    for (const Op& op : region.ops) {
      if (--stepsLeft_ < 0) return true;
      if (unreached_.contains(&op) && (!simt::accessesMemory(op.code) || mayBe(op.predicate(), true, assumed)))
        unreached_.erase(&op);
      if (op.code == Opcode::ExitUnless) {
        if (mayExit != nullptr) *mayExit = mayBe(op.operands[0], false, assumed);
        if (!terms_.assume(values_[op.operands[0]], true, assumed)) return false;
      } else if (op.code == Opcode::If) {
        visitIf(op, assumed);
      } else if (simt::isLoop(op.code)) {
        visitLoop(op, assumed);
      } else if (simt::isLaneLocal(op.code) && op.code != Opcode::Call) {
        values_[op.result()] = terms_.of(op, termsOf(op.operands));
      } else {
        forget(op.results);
      }
    }
    return true;
  }

private:
  using Values = std::span<const ValueId>;

  bool mayBe(ValueId condition, bool truth, Assumptions assumed) const {
    return terms_.assume(values_[condition], truth, assumed);
  }

  std::vector<Term> termsOf(Values values) const {
    std::vector<Term> terms;
    for (const ValueId value : values) terms.push_back(values_[value]);
    return terms;
  }

  void forget(Values values) {
    for (const ValueId value : values) values_[value] = terms_.unknown(value);
  }

  void assign(Values targets, Values sources) {
    const std::vector<Term> terms = termsOf(sources);
    for (size_t at = 0; at < targets.size(); ++at) values_[targets[at]] = terms[at];
  }

  void visitIf(const Op& op, const Assumptions& assumed) {
    std::vector<std::vector<Term>> yields;
    for (const bool truth : {true, false}) {
      Assumptions inside = assumed;
      if (!terms_.assume(values_[op.operands[0]], truth, inside)) continue;
      const simt::Region& branch = BranchView(op).arm(truth);
      visit(branch, std::move(inside));
      yields.push_back(termsOf(branch.ops.back().operands));
    }
    for (size_t at = 0; at < op.results.size(); ++at)
      values_[op.results[at]] = !yields.empty() && yields.front()[at].isSameAs(yields.back()[at])
                                    ? yields.front()[at]
                                    : terms_.unknown(op.results[at]);
  }

  void visitLoop(const Op& loop, const Assumptions& assumed) {
    const simt::Region& body = loop.regions.front();
    if (loop.code == Opcode::Loop) assign(body.arguments, loop.operands);
    bool mayExit = loop.code == Opcode::For;
    for (int iteration = 0; iteration < maxFollowedIterations && !mayExit; ++iteration) {
      if (!visit(body, assumed, &mayExit)) return assign(loop.results, LoopView(loop).leaving());
      assign(body.arguments, LoopView(loop).next());
    }
    forget(body.arguments);
    visit(body, assumed);
    forget(loop.results);
  }

  Terms terms_;
  std::vector<Term> values_;
  std::set<const Op*>& unreached_;
  int64_t& stepsLeft_;
};

} // namespace

std::set<const Op*> provenUnreachable(const simt::Kernel& kernel, const Dim3& block, const std::set<const Op*>& ops) {
  if (ops.empty()) return {};
  int64_t stepsLeft = maxSteps;
  std::set<const Op*> dead = ops;
  Explorer(kernel, block, std::nullopt, dead, stepsLeft).visit(kernel.region, {});
  if (stepsLeft < 0) return {};

  // What is dead only for the indices that this block has takes a run of each thread to show.
  std::set<const Op*> open = ops;
  std::erase_if(open, [&](const Op* op) { return dead.contains(op); });
  for (int64_t thread = 0; thread < volume(block) && !open.empty(); ++thread)
    Explorer(kernel, block, sim::coordinates(thread, block), open, stepsLeft).visit(kernel.region, {});
  if (stepsLeft >= 0) dead.merge(open);
  return dead;
}

} // namespace tilescope::check
