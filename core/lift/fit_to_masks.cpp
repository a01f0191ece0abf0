#include "core/lift/fit_to_masks.h"

#include "core/analysis/contraction.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/overlap.h"
#include "core/analysis/prover.h"
#include "core/base/walk.h"
#include "core/rewrite/survey.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;
using Guards = std::set<ValueId>;

/// A guard holds just where `steady` plus each index times its step is not negative. `j <= row` is `0 + row - j`.
struct Margin {
  LaunchExpr steady;
  std::map<int, int64_t> steps; ///< By axis.
};

std::optional<Margin> marginOf(const Survey& survey, ValueId guard) {
  const analysis::Facts& facts = survey.facts;
  const Op& test = facts.definition(guard);
  const auto isNumber = [&](ValueId side) {
    return facts.isExact(side) && (ordersSigned(test.code) || facts.range(side).isNonNegative());
  };
  if (!ordersIntegers(test.code) || !std::ranges::all_of(test.operands, isNumber)) return std::nullopt;
  Margin margin{LaunchExpr::constant(has(test.code, trait::OrEqual) ? 0 : -1)};
  for (const size_t side : {0, 1}) {
    const int sign = has(test.code, trait::Less) == (side == 1) ? 1 : -1;
    const Polynomial polynomial = facts.polynomial(test.operands[side]);
    for (const auto& [monomial, coefficient] : polynomial.terms()) {
      if (coefficient != static_cast<int16_t>(coefficient)) return std::nullopt;
      if (monomial.size() == 1 && facts.isDefinedBy(monomial.front(), Opcode::Index)) {
        margin.steps[facts.definition(monomial.front()).target] += sign * coefficient;
        continue;
      }
      LaunchExpr term = LaunchExpr::constant(sign * coefficient);
      for (const ValueId atom : monomial) {
        const auto size = analysis::launchValueOf(survey.kernel, facts, atom);
        if (!size || !analysis::areAssumed(survey.kernel, size->conditions)) return std::nullopt;
        term = term * size->expr;
      }
      margin.steady = margin.steady + term;
    }
  }
  return margin;
}

/// The margin at the last point of the axes in `atEnd`, and at the first of the others.
LaunchExpr marginAt(const Kernel& kernel, const Margin& margin, AxisSet atEnd) {
  LaunchExpr value = margin.steady;
  for (const auto& [axis, step] : margin.steps)
    if ((atEnd & axisBit(axis)) != 0)
      value = value + (kernel.axes[axis].extent - LaunchExpr::constant(1)) * LaunchExpr::constant(step);
  return value;
}

/// The axes along which the margin grows, or else those along which it shrinks.
AxisSet slopeOf(const Margin& margin, bool grows) {
  AxisSet axes = 0;
  for (const auto& [axis, step] : margin.steps)
    if (grows ? step > 0 : step < 0) axes |= axisBit(axis);
  return axes;
}

bool isNonNegative(const Kernel& kernel, const analysis::Facts& facts, const LaunchExpr& value) {
  analysis::Prover prover(kernel, facts);
  return prover.showsAtLeast(prover.formOf(value), 0);
}

/// Those of a store, a reduction or a `contract`.
std::vector<ValueId> guardsOf(const Survey& survey, const Op& op) {
  if (op.code == Opcode::Store || op.code == Opcode::Reduce) return survey.facts.conjuncts(op.predicate());
  const auto mask = op.code == Opcode::Contract ? analysis::maskOf(op) : std::nullopt;
  return mask ? survey.facts.conjuncts(*mask) : std::vector<ValueId>{};
}

bool guardsWholeAxis(const Survey& survey, ValueId guard, AxisSet axis) {
  return findOp(survey.kernel.region, [&](const Op& op) {
           const bool actsAlong = isPure(op.code) || op.code == Opcode::Load
                                      ? crossesLanes(op.code) && (op.axes & axis) != 0
                                      : (analysis::operandAxes(op, survey.axes) & axis) != 0;
           return actsAlong && std::ranges::count(guardsOf(survey, op), guard) == 0;
         }) == nullptr;
}

void cutSummedAxis(Kernel& kernel, const Survey& survey, const Op& contract) {
  const int axis = std::countr_zero(contract.axes);
  LaunchExpr& extent = kernel.axes[axis].extent;
  for (const ValueId guard : guardsOf(survey, contract)) {
    auto margin = marginOf(survey, guard);
    if (extent.isConstant() || !margin || margin->steps[axis] != -1 || !guardsWholeAxis(survey, guard, contract.axes))
      continue;
    const LaunchExpr reach = marginAt(kernel, *margin, slopeOf(*margin, true)) + LaunchExpr::constant(1);
    if (isNonNegative(kernel, survey.facts, reach - extent)) continue;
    extent = isNonNegative(kernel, survey.facts, extent - reach)
                 ? reach
                 : LaunchExpr::binary(LaunchExpr::Kind::Min, extent, reach);
  }
}

/// For each number that reaches a store outside any loop or branch, the fewest guards under which it does.
std::map<ValueId, Guards> findWaysToStores(const Survey& survey) {
  std::map<ValueId, Guards> ways;
  for (const Op& op : std::views::reverse(survey.kernel.region.ops)) {
    const bool passesOn = isPure(op.code) && ways.contains(op.result()) &&
                          (!crossesLanes(op.code) || op.code == Opcode::Reduce || op.code == Opcode::Contract);
    if (op.code != Opcode::Store && !passesOn) continue;
    Guards guards = passesOn ? ways.at(op.result()) : Guards{};
    std::vector<ValueId> own = guardsOf(survey, op), operands = op.operands;
    if (op.code == Opcode::Store) operands.erase(operands.begin());
    if (op.code == Opcode::Select) {
      own = survey.facts.conjuncts(op.operands[0]);
      operands = {op.operands[1]};
    }
    guards.insert(own.begin(), own.end());
    // `and` may ignore a condition, so no way leads through one.
    for (const ValueId operand : operands)
      if (survey.kernel.typeOf(operand) != ScalarType::I1 &&
          (!ways.contains(operand) || guards.size() < ways.at(operand).size()))
        ways[operand] = guards;
  }
  return ways;
}

/// Whether, for every element that the load reads, some point of the other axes meets the guards. The source then reads
/// that element too.
bool isWhollyNeeded(const Kernel& kernel, const Survey& survey, const Op& load, Guards guards) {
  for (const ValueId met : survey.facts.conjuncts(load.predicate())) guards.erase(met);
  const AxisSet own = survey.axes[load.index()];
  std::vector<Margin> margins;
  AxisSet atEnd = 0;
  for (const ValueId guard : guards) {
    const auto margin = marginOf(survey, guard);
    if (!margin) return false;
    margins.push_back(*margin);
    atEnd |= slopeOf(*margin, true) & ~own;
  }
  return std::ranges::all_of(margins, [&](const Margin& margin) {
    return isNonNegative(kernel, survey.facts, marginAt(kernel, margin, atEnd | (slopeOf(margin, false) & own)));
  });
}

void clearOverreads(Kernel& kernel, const Survey& survey) {
  const std::map<ValueId, Guards> ways = findWaysToStores(survey);
  for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) {
    // What every step reads alike may be absent if there is no step; see loops_to_axes.cpp.
    const auto mayOverread = [&](const Op& op) {
      return op.code == Opcode::Load && op.target == buffer &&
             (!survey.variesAlong(op.index(), survey.loopAxes) || !ways.contains(op.results.back()) ||
              !isWhollyNeeded(kernel, survey, op, ways.at(op.results.back())));
    };
    kernel.buffers[buffer].isOverread &= findOp(survey.kernel.region, mayOverread) != nullptr;
  }
}

/// Whether the load reads the first and the last corner of a matrix along `tiled`. The rest lies between them in
/// memory.
bool readsBothCorners(const Survey& survey, const Op& load, AxisSet tiled) {
  const AxisSet along = survey.axes[load.predicate()];
  const auto ascends = [&](int axis) {
    const auto stride = analysis::strideAlong(survey.facts, survey.axes, load.index(), axis);
    return stride && std::ranges::all_of(stride->terms(), [](const auto& term) { return term.second > 0; }) &&
           analysis::launchValueOf(survey.kernel, survey.facts, *stride);
  };
  const auto holdsAtCorners = [&](ValueId guard) {
    const auto margin = marginOf(survey, guard);
    return margin && isNonNegative(survey.kernel, survey.facts, marginAt(survey.kernel, *margin, 0)) &&
           isNonNegative(survey.kernel, survey.facts, marginAt(survey.kernel, *margin, along));
  };
  return along != 0 && (along & ~(tiled & survey.axes[load.index()])) == 0 &&
         std::ranges::all_of(analysis::axesIn(along), ascends) &&
         std::ranges::all_of(survey.facts.conjuncts(load.predicate()), holdsAtCorners);
}

/// A triangle of a matrix is loaded whole and then masked, which takes a fraction of a gather's instructions.
void loadTrianglesWhole(Kernel& kernel, AxisSet tiled) {
  const Survey survey(kernel);
  const auto isOutermost = [&](const Op& op) {
    return std::ranges::count(survey.kernel.region.ops, op.results, &Op::results) > 0;
  };
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (op.code != Opcode::Load || op.results.size() != 1 || op.isVolatile || !isOutermost(op) ||
        survey.written.contains(op.target) || survey.kernel.buffers[op.target].isOverread ||
        !readsBothCorners(survey, op, tiled))
      return std::nullopt;
    const ScalarType type = survey.kernel.accessType(op);
    const ValueId whole = builder.load(op.target, type, op.index(), builder.boolean(true));
    return std::vector{builder.apply(Opcode::Select, {op.predicate(), whole, builder.constant(type, 0)})};
  });
}

} // namespace

void fitToMasks(Kernel& kernel, AxisSet tiled) {
  const auto isMasked = [](const Op& op) { return op.code == Opcode::Contract && analysis::maskOf(op); };
  if (findOp(kernel.region, isMasked) == nullptr) return;
  const Survey survey(kernel);
  walk(survey.kernel.region, [&](const Op& op) {
    if (isMasked(op)) cutSummedAxis(kernel, survey, op);
  });
  clearOverreads(kernel, survey);
  loadTrianglesWhole(kernel, tiled);
}

} // namespace tilescope::lift
