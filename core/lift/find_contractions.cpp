#include "core/lift/passes.h"

#include "core/analysis/contraction.h"
#include "core/lift/fit_to_masks.h"
#include "core/rewrite/survey.h"

#include <algorithm>
#include <cmath>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

constexpr int64_t shallowestProduct = 8;

/// The two factors, before any exact widening.
std::vector<ValueId> factorsOf(const Survey& survey, const Op& product) {
  const bool isInteger = product.code == Opcode::Mul;
  const auto narrowOf = [&](ValueId value) {
    return survey.facts.isDefinedBy(value, isInteger ? Opcode::SExt : Opcode::FConvert)
               ? survey.facts.definition(value).operands[0]
               : value;
  };
  const std::vector<ValueId> narrow{narrowOf(product.operands[0]), narrowOf(product.operands[1])};
  const ScalarType type = survey.kernel.typeOf(narrow[0]);
  const bool widens = byteSize(survey.kernel.typeOf(product.result())) == 4 && byteSize(type) == (isInteger ? 1 : 2);
  return widens && survey.kernel.typeOf(narrow[1]) == type ? narrow : product.operands;
}

/// The longest reduced axis to multiply along. Each guard that varies along it must keep to one of the `allowed` sets.
std::optional<int> depthOf(const Survey& survey, const Op& reduction, AxisSet common,
                           const std::vector<AxisSet>& allowed) {
  const auto isMaskable = [&](int axis) {
    return std::ranges::all_of(survey.facts.conjuncts(reduction.operands[1]), [&](ValueId guard) {
      return !survey.variesAlong(guard, axisBit(axis)) ||
             std::ranges::any_of(allowed, [&](AxisSet axes) { return !survey.variesAlong(guard, ~axes); });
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

/// The product in `a * b * alpha`, without the factors that all its terms share.
const Op& withoutScales(const Survey& survey, const Op& reduction, std::vector<ValueId>& scales) {
  const auto isPlainProduct = [&](ValueId value) {
    return survey.facts.isDefinedBy(value, Opcode::FMul) && !survey.facts.definition(value).isUnfused;
  };
  ValueId term = reduction.operands[0];
  while (isPlainProduct(term)) {
    const std::vector<ValueId>& factors = survey.facts.definition(term).operands;
    const size_t side = survey.variesAlong(factors[0], reduction.axes) ? 1 : 0;
    if (survey.variesAlong(factors[side], reduction.axes) || !isPlainProduct(factors[1 - side])) break;
    scales.push_back(factors[side]);
    term = factors[1 - side];
  }
  return survey.facts.definition(term);
}

/// Each factor takes the scales, and is zeroed under the guards, that vary only as it does. A guard that zeroes just
/// one, as a causal mask does, becomes the `contract`'s mask too, since zero times an infinity is not nothing.
std::vector<ValueId> maskedOperands(const Survey& survey, Builder& builder, const std::vector<ValueId>& factors,
                                    std::vector<ValueId> scales, const std::vector<ValueId>& guards) {
  const auto follows = [&](ValueId value, ValueId factor) { return !survey.variesAlong(value, ~survey.axes[factor]); };
  const ScalarType type = builder.typeOf(factors[0]);
  std::vector<ValueId> operands;
  for (const ValueId factor : factors) {
    std::vector<ValueId> own = guards;
    std::erase_if(own, [&](ValueId guard) { return !follows(guard, factor); });
    ValueId scaled = factor;
    std::erase_if(scales, [&](ValueId scale) {
      if (follows(scale, factor)) scaled = builder.apply(Opcode::FMul, {scaled, scale});
      return follows(scale, factor);
    });
    operands.push_back(builder.apply(Opcode::Select, {allOf(builder, own), scaled, builder.constant(type, 0)}));
  }
  std::vector<ValueId> oneSided = guards;
  std::erase_if(oneSided, [&](ValueId guard) { return follows(guard, factors[0]) && follows(guard, factors[1]); });
  if (!oneSided.empty()) operands.push_back(allOf(builder, oneSided));
  return operands;
}

Replacement contract(const Survey& survey, Builder& builder, const Op& reduction) {
  std::vector<ValueId> scales;
  const Op& product = withoutScales(survey, reduction, scales);
  const ScalarType type = survey.kernel.typeOf(reduction.result());
  const bool isOfIntegers = reduction.combiner == Opcode::Add && product.code == Opcode::Mul;
  if (!isOfIntegers && (reduction.combiner != Opcode::FAdd || product.code != Opcode::FMul || type == ScalarType::BF16))
    return std::nullopt;
  std::vector<ValueId> factors = factorsOf(survey, product);
  // An infinite scale makes terms of both signs, and so NaN, which it would not make of their sum.
  const auto isFinite = [&](ValueId scale) {
    const auto bits = survey.facts.constant(scale);
    return bits && std::isfinite(decodeFloat(type, *bits));
  };
  const auto unknown = std::ranges::partition(scales, isFinite);
  const std::vector<ValueId> factorScales(unknown.begin(), unknown.end());
  scales.erase(unknown.begin(), unknown.end());
  if (!factorScales.empty()) factors = product.operands;
  if (isOfIntegers && (type != ScalarType::I32 || factors == product.operands)) return std::nullopt;
  // A matrix multiply fuses its products, which only exact ones do not notice.
  if (product.isUnfused && factors == product.operands) return std::nullopt;
  const AxisSet left = survey.axes[factors[0]];
  const AxisSet right = survey.axes[factors[1]];
  const AxisSet free = ~reduction.axes & ~survey.kernel.axesOfKind(Axis::Kind::Thread);
  // A mask that leaves out whole steps costs nothing, so such an axis comes first.
  auto depth = depthOf(survey, reduction, left & right, {left & right});
  if (!depth) depth = depthOf(survey, reduction, left & right, {left, right});
  if ((left & ~right & free) == 0 || (right & ~left & free) == 0 || !depth || (axisBit(*depth) & survey.loopAxes) == 0)
    return std::nullopt;

  for (const ValueId scale : factorScales)
    if ((survey.axes[scale] & ~left) != 0 && (survey.axes[scale] & ~right) != 0) return std::nullopt;
  std::vector<ValueId> along;
  std::vector<ValueId> across;
  for (const ValueId guard : survey.facts.conjuncts(reduction.operands[1]))
    (survey.variesAlong(guard, axisBit(*depth)) ? along : across).push_back(guard);
  ValueId sum = builder.append({.code = Opcode::Contract,
                                .operands = maskedOperands(survey, builder, factors, factorScales, along),
                                .axes = axisBit(*depth)},
                               type);
  for (const ValueId scale : scales) sum = builder.apply(Opcode::FMul, {sum, scale});
  const AxisSet rest = reduction.axes & ~axisBit(*depth);
  const ValueId mask = allOf(builder, across);
  if (rest == 0) return std::vector{builder.apply(Opcode::Select, {mask, sum, builder.constant(type, 0)})};
  return std::vector{builder.append(
      {.code = Opcode::Reduce, .operands = {sum, mask}, .combiner = reduction.combiner, .axes = rest}, type)};
}

} // namespace

Outcome findContractions(Kernel& kernel) {
  const std::string none = "no sum has the form of a matrix multiply";
  if (kernel.axesOfKind(Axis::Kind::Loop) == 0) return {false, none};
  const Survey survey(kernel);
  Kernel trial = kernel;
  const int found = editOps(trial, survey, [&](Builder& builder, const Op& op) {
    return op.code == Opcode::Reduce ? contract(survey, builder, op) : std::nullopt;
  });
  if (found == 0) return {false, none};
  simplify(trial);
  const auto axes = analysis::productAxes(trial);
  if (!axes) return {false, "no choice of rows and columns suits every matrix multiply"};
  fitToMasks(trial, axes->tiled);
  kernel = std::move(trial);
  return {true, counted(found, "sum") + " became a matrix multiply"};
}

} // namespace tilescope::lift
