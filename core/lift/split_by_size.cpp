#include "core/lift/split_by_size.h"

#include "core/analysis/launch_values.h"
#include "core/lift/passes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using Factors = std::multiset<ValueId>;

Factors factorsOf(const analysis::Facts& facts, ValueId value) {
  if (!facts.isDefinedBy(value, Opcode::Mul)) return {value};
  Factors factors = factorsOf(facts, facts.definition(value).operands[0]);
  factors.merge(factorsOf(facts, facts.definition(value).operands[1]));
  return factors;
}

/// The axis of the grid whose index the op divides by a positive size.
std::optional<int> dividedAxis(const Survey& survey, const Op& op, Dividends dividends) {
  if (op.code != Opcode::SDiv && op.code != Opcode::SRem) return std::nullopt;
  const Op& dividend = survey.facts.definition(op.operands[0]);
  const auto size = analysis::launchValueOf(survey.kernel, survey.facts, op.operands[1]);
  if (!size || !analysis::areAssumed(survey.kernel, size->conditions) || survey.facts.range(op.operands[1]).low < 1)
    return std::nullopt;
  if (dividend.code == Opcode::SRem && dividends == Dividends::IndexAndRemainders)
    return dividedAxis(survey, dividend, dividends);
  if (dividend.code != Opcode::Index) return std::nullopt;
  const Axis::Kind kind = survey.kernel.axes[dividend.target].kind;
  return kind == Axis::Kind::Parallel || kind == Axis::Kind::Block ? std::optional(dividend.target) : std::nullopt;
}

/// Makes `outer * size + inner` of the axis that `division` divides. Its last row may be cut short.
class Splitter {
public:
  Splitter(Kernel& kernel, const Survey& survey, const Op& division, Dividends dividends)
      : kernel_(kernel), survey_(survey), dividends_(dividends), axis_(*dividedAxis(survey, division, dividends)),
        size_(division.operands[1]) {}

  void split() {
    const Axis whole = kernel_.axes[axis_];
    const LaunchExpr size = launchValue(size_);
    const int inner = addAxis(kernel_, {nameOf(Opcode::SRem, whole), Axis::Kind::Parallel, whole.dimension, size});
    const LaunchExpr divisor = LaunchExpr::binary(LaunchExpr::Kind::Max, size, LaunchExpr::constant(1));
    const int outer = addAxis(kernel_, {nameOf(Opcode::SDiv, whole), Axis::Kind::Parallel, whole.dimension,
                                        LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, whole.extent, divisor)});
    analysis::addConditions(kernel_.assumptions, {{whole.extent + size, LaunchExpr::constant(INT32_MAX),
                                                   "the number of results must be below 2**31"}});
    Region top;
    Builder builder(kernel_, top);
    inner_ = builder.index(inner);
    outer_ = builder.index(outer);
    const ValueId first = builder.apply(Opcode::Mul, {outer_, buildLaunchValue(builder, kernel_, size)}, true);
    position_ = builder.apply(Opcode::Add, {first, inner_}, true);
    isInside_ = builder.apply(Opcode::SLt, {position_, buildLaunchValue(builder, kernel_, whole.extent)});
    editOps(kernel_, survey_, [&](Builder& place, const Op& op) { return edit(place, op); });
    kernel_.region.ops.insert(kernel_.region.ops.begin(), top.ops.begin(), top.ops.end());
    kernel_.axes[axis_].kind = Axis::Kind::Retired;
  }

private:
  LaunchExpr launchValue(ValueId value) const {
    return analysis::launchValueOf(survey_.kernel, survey_.facts, value)->expr;
  }

  std::string nameOf(Opcode code, const Axis& whole) const {
    const Op* part = findOp(survey_.kernel.region, [&](const Op& op) {
      return op.code == code && op.operands[1] == size_ && dividedAxis(survey_, op, dividends_) == axis_;
    });
    const std::string name = part != nullptr ? survey_.kernel.values[part->result()].name : "";
    return name.empty() ? whole.name + (code == Opcode::SRem ? "_inner" : "_outer") : name;
  }

  Replacement edit(Builder& builder, const Op& op) {
    if (op.code == Opcode::Index && op.target == axis_) {
      rows_[op.result()] = outer_;
      return std::vector{position_};
    }
    if (op.code == Opcode::Load && survey_.variesAlong(op.index(), axisBit(axis_)))
      kernel_.buffers[op.target].isOverread = true;
    if (op.code == Opcode::Store) {
      const ValueId guard = builder.apply(Opcode::And, {op.predicate(), isInside_});
      builder.append(op).operands[1] = guard;
      return op.results;
    }
    return dividedAxis(survey_, op, dividends_) == axis_ ? divide(builder, op) : std::nullopt;
  }

  /// Dividing by `size * rest` is dividing the outer index by `rest`.
  Replacement divide(Builder& builder, const Op& op) {
    const Factors all = factorsOf(survey_.facts, op.operands[1]);
    const Factors own = factorsOf(survey_.facts, size_);
    if (!std::ranges::includes(all, own) || !rows_.contains(op.operands[0])) return std::nullopt;
    const ValueId row = rows_.at(op.operands[0]);
    if (all == own) return std::vector{op.code == Opcode::SDiv ? row : inner_};
    std::vector<ValueId> others;
    std::ranges::set_difference(all, own, std::back_inserter(others));
    ValueId rest = others.front();
    LaunchExpr restOnHost = launchValue(rest);
    for (const ValueId factor : std::span(others).subspan(1)) {
      rest = builder.apply(Opcode::Mul, {rest, factor}, true);
      restOnHost = restOnHost * launchValue(factor);
    }
    analysis::addConditions(kernel_.assumptions, {{LaunchExpr::constant(1), restOnHost, "the sizes must be positive"}});
    const ValueId part = builder.apply(op.code, {row, rest});
    if (op.code == Opcode::SDiv) return std::vector{part};
    rows_[op.result()] = part;
    const ValueId first =
        builder.apply(Opcode::Mul, {part, buildLaunchValue(builder, kernel_, launchValue(size_))}, true);
    return std::vector{builder.apply(Opcode::Add, {first, inner_}, true)};
  }

  Kernel& kernel_;
  const Survey& survey_;
  Dividends dividends_;
  int axis_;
  ValueId size_;
  ValueId inner_ = -1;
  ValueId outer_ = -1;
  ValueId position_ = -1;
  ValueId isInside_ = -1;
  Substitution rows_; ///< The `row` of each value that is `row * size + inner`.
};

} // namespace

bool mayRunPastResults(const Kernel& kernel) {
  const AxisSet loopAxes = kernel.axesOfKind(Axis::Kind::Loop);
  return findOp(kernel.region, [&](const Op& op) {
           return isLoop(op.code) || isAtomic(op.code) || synchronises(op.code) || (op.axes & ~loopAxes) != 0;
         }) == nullptr;
}

bool splitBySize(Kernel& kernel, AxisSet axes, Dividends dividends) {
  const Survey survey(kernel);
  const Op* finest = nullptr;
  const auto countFactors = [&](const Op& op) { return factorsOf(survey.facts, op.operands[1]).size(); };
  walk(survey.kernel.region, [&](const Op& op) {
    const auto axis = dividedAxis(survey, op, dividends);
    if (axis && (axes & axisBit(*axis)) != 0 && (finest == nullptr || countFactors(op) < countFactors(*finest)))
      finest = &op;
  });
  if (finest == nullptr || !hasRoomForAxes(kernel, 2)) return false;
  Splitter(kernel, survey, *finest, dividends).split();
  simplify(kernel);
  return true;
}

} // namespace tilescope::lift
