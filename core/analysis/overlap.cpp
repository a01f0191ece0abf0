#include "core/analysis/overlap.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/prover.h"

#include <algorithm>
#include <numeric>

namespace tilescope::analysis {
namespace {

using namespace simt;

constexpr size_t maxAxesOrdered = 4;

void noteBranches(const Region& region, std::vector<ValueId>& path, std::map<const Op*, std::vector<ValueId>>& found) {
  for (const Op& op : region.ops) {
    if (accessesMemory(op.code) && !path.empty()) found[&op] = path;
    for (const Region& nested : op.regions) {
      const bool isTaken = op.code == Opcode::If && &nested == op.regions.data();
      if (isTaken) path.push_back(op.operands[0]);
      noteBranches(nested, path, found);
      if (isTaken) path.pop_back();
    }
  }
}

} // namespace

Polynomial lowestTerms(const Polynomial& polynomial) {
  int64_t common = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) common = std::gcd(common, coefficient);
  Polynomial lowest(polynomial.type());
  for (const auto& [monomial, coefficient] : polynomial.terms())
    lowest.add(monomial, coefficient / (polynomial.terms().rbegin()->second < 0 ? -common : common));
  return lowest;
}

std::optional<Polynomial> strideAlong(const Facts& facts, const std::vector<AxisSet>& axes, ValueId index, int axis) {
  const Polynomial whole = facts.polynomial(index);
  Polynomial stride(whole.type());
  for (const ValueId atom : whole.atoms()) {
    if ((axes[atom] & axisBit(axis)) == 0) continue;
    const auto parts = whole.linearIn(atom);
    if (!parts || !facts.isDefinedBy(atom, Opcode::Index)) return std::nullopt;
    stride = stride + parts->first;
  }
  return stride;
}

Overlaps::Overlaps(const Kernel& kernel, const Facts& facts, const std::vector<AxisSet>& axes)
    : kernel_(kernel), facts_(facts), axes_(axes), private_(kernel.axesOfKind(Axis::Kind::Private)) {
  std::vector<ValueId> path;
  noteBranches(kernel.region, path, branches_);
}

AxisSet Overlaps::privateAxesOf(const Op& access) const { return operandAxes(access, axes_) & private_; }

std::vector<ValueId> Overlaps::guardsOf(const Op& access) const {
  const auto found = branches_.find(&access);
  std::vector<ValueId> guards = found == branches_.end() ? std::vector<ValueId>{} : found->second;
  guards.push_back(access.predicate());
  return guards;
}

bool Overlaps::neverMeet(const Op& a, const Op& b) const {
  if (kernel_.typeOf(a.index()) != kernel_.typeOf(b.index())) return false;
  const Polynomial apart = lowestTerms(facts_.polynomial(a.index()) - facts_.polynomial(b.index()));
  const auto saysSo = [&](ValueId guard) {
    const Op& test = facts_.definition(guard);
    return test.code == Opcode::Ne &&
           lowestTerms(facts_.polynomial(test.operands[0]) - facts_.polynomial(test.operands[1])) == apart;
  };
  if ((privateAxesOf(a) | privateAxesOf(b)) == 0 && std::ranges::any_of(facts_.conjuncts(a.predicate()), saysSo))
    return true;
  Prover prover(kernel_, facts_, [&](ValueId value) { return (axes_[value] & private_) != 0; });
  const Polynomial distance = prover.formOf(a.index(), 0) - prover.formOf(b.index(), 1);
  for (const ValueId guard : guardsOf(a)) prover.assume(guard, 0);
  for (const ValueId guard : guardsOf(b)) prover.assume(guard, 1);
  return prover.showsNonZero(distance);
}

/// As with the digits of a number: in some order, each stride passes all that the smaller ones add up to.
bool Overlaps::pointsAreApart(const Op& access) const {
  std::vector<int> axes = axesIn(privateAxesOf(access));
  if (axes.size() > maxAxesOrdered) return false;
  Prover prover(kernel_, facts_);
  std::map<int, Polynomial> positions;
  for (const ValueId atom : facts_.polynomial(access.index()).atoms())
    if (facts_.isDefinedBy(atom, Opcode::Index)) positions.emplace(facts_.definition(atom).target, prover.formOf(atom));
  for (const ValueId guard : guardsOf(access)) prover.assume(guard);
  std::map<int, Polynomial> strides;
  for (const int axis : axes) {
    const auto stride = strideAlong(facts_, axes_, access.index(), axis);
    if (!stride || !positions.contains(axis) ||
        std::ranges::any_of(stride->atoms(), [&](ValueId atom) { return (axes_[atom] & private_) != 0; }))
      return false;
    const bool descends = stride->asConstant().value_or(0) < 0;
    strides.emplace(axis, prover.formOf(*stride * Polynomial(stride->type(), descends ? -1 : 1)));
  }
  do {
    Polynomial span(ScalarType::I64);
    const auto passes = [&](int axis) {
      const bool isApart = prover.showsAtLeast(strides.at(axis) - span, 1);
      span = span + strides.at(axis) * positions.at(axis);
      return isApart;
    };
    if (std::ranges::all_of(axes, passes)) return true;
  } while (std::ranges::next_permutation(axes).found);
  return false;
}

std::optional<std::vector<LaunchCondition>> Overlaps::conditionsToBeApart(const Op& access) const {
  // A guard may keep points apart that the extents alone would not.
  if ((axes_[access.predicate()] & private_) != 0) return std::nullopt;
  std::vector<std::pair<int, Polynomial>> strides;
  for (const int axis : axesIn(privateAxesOf(access))) {
    const auto stride = strideAlong(facts_, axes_, access.index(), axis);
    if (!stride || stride->terms().empty() || stride->terms().rbegin()->second < 0) return std::nullopt;
    strides.emplace_back(axis, *stride);
  }
  // A stride with more factors is taken to be the longer.
  std::ranges::sort(strides, {},
                    [](const auto& one) { return std::pair(one.second.atoms().size(), one.second.constantTerm()); });
  std::vector<LaunchCondition> conditions;
  LaunchExpr least = LaunchExpr::constant(1);
  for (const auto& [axis, polynomial] : strides) {
    const auto stride = launchValueOf(kernel_, facts_, polynomial);
    if (!stride || (stride->expr.isConstant() && !least.is(1))) return std::nullopt;
    addConditions(conditions, stride->conditions);
    if (!stride->expr.isConstant())
      conditions.push_back(
          {least, stride->expr,
           "the rows that the kernel writes to " + kernel_.buffers[access.target].name + " must not overlap"});
    const LaunchExpr& extent = kernel_.axes[axis].extent;
    least = least == stride->expr ? least * extent : least + stride->expr * (extent - LaunchExpr::constant(1));
  }
  return conditions;
}

} // namespace tilescope::analysis
