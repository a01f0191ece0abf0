#include "core/rewrite/survey.h"

#include "core/analysis/launch_values.h"
#include "core/rewrite/folder.h"

#include <algorithm>

namespace tilescope::rewrite {

using namespace simt;

namespace {

using Edit = std::function<Replacement(Builder&, const Op&)>;

int editRegion(Kernel& kernel, const Region& from, Region& into, Substitution& replaced, const Edit& edit) {
  int count = 0;
  into.ops.clear();
  for (const Op& op : from.ops) {
    Op copy = op;
    for (size_t at = 0; at < op.regions.size(); ++at)
      count += editRegion(kernel, op.regions[at], copy.regions[at], replaced, edit);
    Builder builder(kernel, into, op.origins);
    const Replacement replacement = edit(builder, op);
    if (!replacement) {
      into.ops.push_back(std::move(copy));
      continue;
    }
    ++count;
    for (size_t at = 0; at < op.results.size(); ++at) {
      replaced[op.results[at]] = lookUp(replaced, (*replacement)[at]);
      inheritName(kernel, op.results[at], replaced[op.results[at]]);
    }
  }
  return count;
}

/// Makes ops as they are asked for, and leaves them to be simplified later.
class PlainFolder final : public Arithmetic {
public:
  explicit PlainFolder(Builder& builder) : builder_(builder) {}
  ScalarType typeOf(ValueId value) const override { return builder_.typeOf(value); }
  ValueId make(Op op, ScalarType result) override { return builder_.append(std::move(op), result); }

private:
  Builder& builder_;
};

} // namespace

Survey::Survey(const Kernel& changing)
    : kernel(changing), facts(analysis::Facts::of(kernel)), axes(analysis::inferAxes(kernel)), uses(countUses(kernel)),
      loopAxes(kernel.axesOfKind(Axis::Kind::Loop)), definitions(kernel.values.size()),
      written(writtenBuffers(kernel.region)) {
  walk(kernel.region, [&](const Op& op) {
    for (const ValueId result : op.results) definitions[result] = &op;
  });
}

AxisSet Survey::controlOf(const Op& op) const {
  AxisSet control = 0;
  walk(kernel.region, [&](const Op& owner) {
    const AxisSet along = owner.regions.empty() ? 0 : analysis::controlAxes(owner, axes);
    if ((along & ~control) != 0 && anyWithin(owner, [&](const Op& inner) { return &inner == &op; })) control |= along;
  });
  return control;
}

int editOps(Kernel& kernel, const Survey& survey, const Edit& edit) {
  Substitution replaced;
  const int count = editRegion(kernel, survey.kernel.region, kernel.region, replaced, edit);
  substitute(kernel.region, replaced);
  return count;
}

Replacement tryBuilding(Builder& builder, const std::function<Replacement(Builder&)>& build) {
  Region aside;
  Builder other = builder.in(aside);
  Replacement built = build(other);
  if (built) std::ranges::move(aside.ops, std::back_inserter(builder.region().ops));
  return built;
}

ValueId buildPolynomial(Builder& builder, const analysis::Polynomial& polynomial) {
  return PlainFolder(builder).build(polynomial);
}

ValueId buildLaunchValue(Builder& builder, Kernel& kernel, const LaunchExpr& size) {
  using Kind = LaunchExpr::Kind;
  constexpr ScalarType type = ScalarType::I32;
  const auto target = static_cast<int>(size.value);
  if (size.isConstant()) return builder.integer(type, size.value);
  if (size.kind == Kind::Grid) return builder.append({.code = Opcode::GridDim, .target = target}, type);
  if (size.kind == Kind::Parameter) {
    const Parameter& parameter = kernel.parameters[target];
    const ValueId value = builder.append({.code = Opcode::Param, .target = target}, parameter.type);
    const Opcode cast = parameter.type > type ? Opcode::Trunc : parameter.isUnsigned ? Opcode::ZExt : Opcode::SExt;
    return parameter.type == type ? value : builder.cast(cast, value, type);
  }
  static const std::map<Kind, Opcode> opcodes{{Kind::Add, Opcode::Add},      {Kind::Subtract, Opcode::Sub},
                                              {Kind::Multiply, Opcode::Mul}, {Kind::FloorDiv, Opcode::SDiv},
                                              {Kind::CeilDiv, Opcode::UDiv}, {Kind::Min, Opcode::SMin},
                                              {Kind::Max, Opcode::SMax}};
  ValueId left = buildLaunchValue(builder, kernel, size.operands.at(0));
  const ValueId right = buildLaunchValue(builder, kernel, size.operands.at(1));
  const bool divides = size.kind == Kind::FloorDiv || size.kind == Kind::CeilDiv;
  // Sums and products may wrap on the way; what is compared or divided may not.
  for (const LaunchExpr& operand : size.operands)
    if (!operand.isConstant() && (divides || size.kind == Kind::Min || size.kind == Kind::Max))
      analysis::addConditions(kernel.assumptions,
                              {{LaunchExpr::constant(0), operand, "the sizes must not be negative"},
                               {operand, LaunchExpr::constant(INT32_MAX), "the sizes must be below 2**31"}});
  if (size.kind == Kind::CeilDiv)
    left = builder.apply(Opcode::Add, {left, builder.apply(Opcode::Sub, {right, builder.integer(type, 1)})});
  return builder.apply(opcodes.at(size.kind), {left, right});
}

ValueId allOf(Builder& builder, const std::vector<ValueId>& conditions) {
  ValueId all = builder.boolean(true);
  for (const ValueId condition : conditions) all = builder.apply(Opcode::And, {all, condition});
  return all;
}

} // namespace tilescope::rewrite
