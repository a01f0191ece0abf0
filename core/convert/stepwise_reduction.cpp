#include "core/convert/stepwise_reduction.h"

#include "core/analysis/bit_map.h"
#include "core/base/walk.h"

#include <algorithm>
#include <functional>
#include <set>

namespace tilescope {
namespace {

using namespace simt;

/// Two lanes may just as well be a pair that is packed, or the two parts of a complex number.
constexpr size_t fewestReducedLanes = 3;
constexpr ValueId ownLane = -1;

struct Step {
  std::set<ValueId> taken; ///< Exchanged values: what a lane sends, and what it receives.
  std::set<ValueId> computed;
};

class StepFinder {
public:
  explicit StepFinder(const rewrite::Survey& survey) : survey_(survey) {
    walk(survey.kernel.region, [&](const Op& op) {
      if (op.code != Opcode::At) return;
      lanes_ |= op.axes;
      exchanged_.insert(op.result());
      for (const ValueId sent : analysis::valuesOf(op))
        if (survey.variesAlong(sent, op.axes)) exchanged_.insert(sent);
    });
    if (lanes_ != 0) walk(survey.kernel.region, [&](const Op& op) { visit(op); });
  }

  const Op* firstNarrowing() const {
    const auto isPassedOn = [&](ValueId value) { return passedOn_.contains(value); };
    const auto isSentOn = [&](ValueId value) { return isPassedOn(value) || exchanged_.contains(value); };
    std::set<ValueId> positions;
    const Op* first = nullptr;
    for (const Step& step : steps_) {
      const auto isKept = [&](ValueId value) { return isPassedOn(value) && !step.computed.contains(value); };
      if (std::ranges::count_if(step.taken, isKept) + std::ranges::count_if(step.computed, isSentOn) >=
          std::ssize(step.taken))
        continue;
      for (const ValueId value : step.taken) {
        const Op* at = survey_.definitions[value];
        const bool isReceived = at != nullptr && at->code == Opcode::At;
        positions.insert(isReceived ? at->operands[1] : ownLane);
        if (isReceived && (first == nullptr || value < first->result())) first = at;
      }
    }
    return positions.size() >= fewestReducedLanes ? first : nullptr;
  }

private:
  bool isInStep(ValueId value) const { return exchanged_.contains(value) || computed_.contains(value); }

  void visit(const Op& op) {
    if (op.code == Opcode::At) return;
    const auto isAllowed = [&](ValueId value) { return isInStep(value) || !survey_.variesAlong(value, lanes_); };
    if (!isLaneLocal(op.code) || !std::ranges::all_of(op.operands, isAllowed)) {
      passedOn_.insert(op.operands.begin(), op.operands.end());
      return;
    }
    if (std::ranges::none_of(op.operands, [&](ValueId value) { return isInStep(value); })) return;
    Step joined{.computed = {op.result()}};
    for (const ValueId operand : op.operands)
      if (exchanged_.contains(operand)) joined.taken.insert(operand);
    // What one step computes and the next one exchanges does not join the two.
    const auto feeds = [&](const Step& step) {
      return std::ranges::any_of(op.operands, [&](ValueId operand) {
        return (exchanged_.contains(operand) ? step.taken : step.computed).contains(operand);
      });
    };
    const auto feeders = std::ranges::partition(steps_, std::not_fn(feeds));
    for (Step& step : feeders) {
      joined.taken.merge(step.taken);
      joined.computed.merge(step.computed);
    }
    steps_.erase(feeders.begin(), feeders.end());
    steps_.push_back(std::move(joined));
    computed_.insert(op.result());
  }

  const rewrite::Survey& survey_;
  AxisSet lanes_ = 0;
  std::set<ValueId> exchanged_;
  std::set<ValueId> computed_;
  std::set<ValueId> passedOn_; ///< Used by an op that is in no step, and is no exchange.
  std::vector<Step> steps_;
};

} // namespace

const Op* findStepwiseReduction(const rewrite::Survey& survey) { return StepFinder(survey).firstNarrowing(); }

} // namespace tilescope
