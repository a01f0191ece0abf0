#include "core/lift/passes.h"

#include "core/analysis/contraction.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

constexpr int64_t shallowestProduct = 8;

/// The two factors, before any exact widening.
std::vector<ValueId> factorsOf(const Survey& survey, const Op& product) {
  const auto narrowOf = [&](ValueId value) {
    return survey.facts.isDefinedBy(value, Opcode::FConvert) ? survey.facts.definition(value).operands[0] : value;
  };
  const std::vector<ValueId> narrow{narrowOf(product.operands[0]), narrowOf(product.operands[1])};
  const ScalarType type = survey.kernel.typeOf(narrow[0]);
  const bool widens = survey.kernel.typeOf(product.result()) == ScalarType::F32 && byteSize(type) == 2;
  return widens && survey.kernel.typeOf(narrow[1]) == type ? narrow : product.operands;
}

/// The folded axis to multiply along. A mask along it can be had by zeroing both factors only if it leaves out whole
/// steps: zero times an infinity is not nothing.
std::optional<int> depthOf(const Survey& survey, const Op& reduction, AxisSet common) {
  const auto isMaskable = [&](int axis) {
    return std::ranges::all_of(survey.facts.conjuncts(reduction.operands[1]), [&](ValueId guard) {
      return !survey.variesAlong(guard, axisBit(axis)) || !survey.variesAlong(guard, ~common);
    });
  };
  std::optional<int> best;
  const auto lengthOf = [&](int axis) {
    const LaunchExpr& extent = survey.kernel.axes[axis].extent;
    return extent.isConstant() ? extent.value : INT32_MAX;
  };
  // Inner loops became axes first, and among those of unknown length the outermost is usually the longest.
  for (const int axis : analysis::axesIn(reduction.axes & common))
    if (isMaskable(axis) && lengthOf(axis) >= std::max(shallowestProduct, best ? lengthOf(*best) : 0)) best = axis;
  return best;
}

Replacement contract(const Survey& survey, Builder& builder, const Op& reduction) {
  const Op& product = survey.facts.definition(reduction.operands[0]);
  const ScalarType type = survey.kernel.typeOf(reduction.result());
  if (reduction.combiner != Opcode::FAdd || product.code != Opcode::FMul || byteSize(type) < 4) return std::nullopt;
  std::vector<ValueId> factors = factorsOf(survey, product);
  // A matrix multiply fuses its products, which only exact ones do not notice.
  if (product.isUnfused && factors == product.operands) return std::nullopt;
  const AxisSet left = survey.axes[factors[0]];
  const AxisSet right = survey.axes[factors[1]];
  const AxisSet free = ~reduction.axes & ~survey.kernel.axesOfKind(Axis::Kind::Thread);
  const auto depth = depthOf(survey, reduction, left & right);
  if ((left & ~right & free) == 0 || (right & ~left & free) == 0 || !depth || (axisBit(*depth) & survey.loopAxes) == 0)
    return std::nullopt;

  std::vector<ValueId> along;
  std::vector<ValueId> across;
  for (const ValueId guard : survey.facts.conjuncts(reduction.operands[1]))
    (survey.variesAlong(guard, axisBit(*depth)) ? along : across).push_back(guard);
  for (ValueId& factor : factors)
    factor =
        builder.apply(Opcode::Select, {allOf(builder, along), factor, builder.constant(builder.typeOf(factor), 0)});
  const ValueId sum = builder.append({.code = Opcode::Contract, .operands = factors, .axes = axisBit(*depth)}, type);
  const AxisSet rest = reduction.axes & ~axisBit(*depth);
  const ValueId mask = allOf(builder, across);
  if (rest == 0) return std::vector{builder.apply(Opcode::Select, {mask, sum, builder.constant(type, 0)})};
  return std::vector{
      builder.append({.code = Opcode::Reduce, .operands = {sum, mask}, .combiner = Opcode::FAdd, .axes = rest}, type)};
}

} // namespace

Outcome findContractions(Kernel& kernel) {
  const std::string none = "no sum is over the products of a row's and a column's values";
  if (kernel.axesOfKind(Axis::Kind::Loop) == 0) return {false, none};
  const Survey survey(kernel);
  Kernel trial = kernel;
  const int found = editOps(trial, survey, [&](Builder& builder, const Op& op) {
    return op.code == Opcode::Reduce ? contract(survey, builder, op) : std::nullopt;
  });
  if (found == 0) return {false, none};
  simplify(trial);
  if (!analysis::productAxes(trial)) return {false, "no choice of rows and columns suits every product"};
  kernel = std::move(trial);
  return {true, counted(found, "sum") + " became a matrix product"};
}

} // namespace tilescope::lift
