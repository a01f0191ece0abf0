#include "core/lift/loop_reach.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;

/// The value, and those that it is the minimum or the maximum of.
void addAlternatives(const analysis::Facts& facts, ValueId value, Opcode picks, std::vector<ValueId>& into) {
  into.push_back(value);
  if (facts.isDefinedBy(value, picks))
    for (const ValueId operand : facts.definition(value).operands) addAlternatives(facts, operand, picks, into);
}

/// The most that `end - start` can be, where indices are all that keeps it from being one number for the launch.
std::optional<Reach> reachOf(const Survey& survey, ValueId start, ValueId end, bool mayGrow) {
  const analysis::Facts& facts = survey.facts;
  const auto first = analysis::launchValueOf(survey.kernel, facts, start);
  if (auto last = analysis::launchValueOf(survey.kernel, facts, end)) {
    if (first) {
      analysis::addConditions(last->conditions, first->conditions);
      return Reach{{last->expr - first->expr, last->conditions}, true};
    }
    const analysis::Range starts = facts.range(start);
    if (starts.low > std::numeric_limits<int16_t>::min())
      return Reach{
          {last->expr - LaunchExpr::constant(static_cast<int64_t>(starts.low)), last->conditions}, false, true};
  }
  const Polynomial distance = facts.polynomial(end) - facts.polynomial(start);
  Polynomial steady(distance.type());
  LaunchExpr growth = LaunchExpr::constant(0);
  for (const auto& [monomial, coefficient] : distance.terms()) {
    if (monomial.size() != 1 || !facts.isDefinedBy(monomial.front(), Opcode::Index)) {
      steady.add(monomial, coefficient);
    } else if (coefficient > 0) {
      if (!mayGrow) return std::nullopt;
      const LaunchExpr& extent = survey.kernel.axes[facts.definition(monomial.front()).target].extent;
      growth = growth + (extent - LaunchExpr::constant(1)) * LaunchExpr::constant(coefficient);
    }
  }
  // A difference is exact only if it cannot wrap, which a size or a constant does not.
  auto rest = analysis::launchValueOf(survey.kernel, facts, steady);
  const auto isSignedSize = [&](ValueId atom) {
    return analysis::launchValueOf(survey.kernel, facts, atom).has_value();
  };
  if (!rest || !std::ranges::all_of(steady.atoms(), isSignedSize)) return std::nullopt;
  for (const ValueId atom : steady.atoms())
    analysis::addConditions(rest->conditions, analysis::launchValueOf(survey.kernel, facts, atom)->conditions);
  return Reach{{rest->expr + growth, rest->conditions},
               steady == distance && facts.isExact(start) && facts.isExact(end)};
}

bool followsIndices(const Survey& survey, ValueId value) {
  constexpr int64_t largestConstant = int64_t{1} << 20;
  const Op& op = survey.facts.definition(value);
  if (op.code == Opcode::Const) return survey.facts.range(value).high <= largestConstant;
  return isPure(op.code) && op.code != Opcode::Param &&
         std::ranges::all_of(op.operands, [&](ValueId operand) { return followsIndices(survey, operand); });
}

/// It is small, or only indices and small constants decide it. The source's own counter then wraps before ours does.
bool isModest(const Survey& survey, ValueId value) {
  return survey.facts.range(value).high <= std::numeric_limits<uint16_t>::max() || followsIndices(survey, value);
}

/// A window that is clipped to an image is no longer than the image, however large the window is said to be.
/// Whether the length of the image is known.
bool limitByImage(const Survey& survey, const std::vector<ValueId>& starts, const std::vector<ValueId>& ends,
                  Reach& window) {
  LaunchExpr& distance = window.distance.expr;
  const analysis::Wide most = survey.facts.range(ends.front()).high - survey.facts.range(starts.front()).low;
  if (most <= std::numeric_limits<uint16_t>::max()) {
    distance = LaunchExpr::binary(LaunchExpr::Kind::Min, distance, LaunchExpr::constant(static_cast<int64_t>(most)));
    return true;
  }
  for (const ValueId start : std::views::reverse(starts))
    for (const ValueId end : ends) {
      const auto image = reachOf(survey, start, end, true);
      if (!image || survey.facts.range(start).low < 0 || image->distance.expr == distance ||
          !analysis::areAssumed(survey.kernel, image->distance.conditions))
        continue;
      distance = LaunchExpr::binary(LaunchExpr::Kind::Min, distance, image->distance.expr);
      return true;
    }
  return false;
}

} // namespace

std::optional<Reach> reachOf(const Survey& survey, const Op& loop) {
  std::vector<ValueId> starts;
  std::vector<ValueId> ends;
  addAlternatives(survey.facts, loop.operands[0], Opcode::SMax, starts);
  addAlternatives(survey.facts, loop.operands[1], Opcode::SMin, ends);
  // A window that is clipped to an image is far shorter than the image, so what cancels goes first.
  for (const int round : {0, 1, 2})
    for (const ValueId start : starts)
      for (const ValueId end : ends) {
        if (round == 0 && survey.axes[start] != survey.axes[end]) continue;
        auto reach = reachOf(survey, start, end, round == 2);
        if (!reach) continue;
        reach->isExact &= start == starts.front() && end == ends.front();
        const auto mayWrap = [&](ValueId one) {
          return (one != start || reach->needsOwnLength) && !survey.facts.isDefinedBy(one, Opcode::SMax) &&
                 !isModest(survey, one);
        };
        reach->needsOwnLength = !reach->isExact && std::ranges::any_of(starts, mayWrap);
        reach->hasModestStart = isModest(survey, starts.front());
        const bool isClipped = start != starts.front() || end != ends.front();
        if (isClipped && !reach->distance.expr.isConstant() && survey.axes[start] != 0 && survey.axes[end] != 0)
          reach->needsOwnLength |=
              !limitByImage(survey, starts, ends, *reach) && survey.facts.isConstant(loop.operands[2], 1);
        return reach;
      }
  return std::nullopt;
}

} // namespace tilescope::lift
