#include "core/lift/survey.h"

#include "core/lift/folder.h"

#include <algorithm>

namespace tilescope::lift {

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
      privateAxes(kernel.axesOfKind(Axis::Kind::Private)), definitions(kernel.values.size()),
      written(writtenBuffers(kernel.region)) {
  walk(kernel.region, [&](const Op& op) {
    for (const ValueId result : op.results) definitions[result] = &op;
  });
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

ValueId allOf(Builder& builder, const std::vector<ValueId>& conditions) {
  ValueId all = builder.boolean(true);
  for (const ValueId condition : conditions) all = builder.apply(Opcode::And, {all, condition});
  return all;
}

} // namespace tilescope::lift
