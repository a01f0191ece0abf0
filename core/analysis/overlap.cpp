#include "core/analysis/overlap.h"

#include "core/analysis/accesses.h"
#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"

#include <algorithm>
#include <numeric>

namespace tilescope::analysis {
namespace {

using namespace simt;

constexpr size_t maxAxesOrdered = 4;

void noteOwners(const Region& region, std::vector<const Op*>& path,
                std::map<const Op*, std::vector<const Op*>>& found) {
  for (const Op& op : region.ops) {
    if (accessesMemory(op.code) && !path.empty()) found[&op] = path;
    for (const Region& nested : op.regions) {
      const bool tells = op.code != Opcode::Loop && &nested == op.regions.data();
      if (tells) path.push_back(&op);
      noteOwners(nested, path, found);
      if (tells) path.pop_back();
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

bool showsNonZeroByRows(Prover& prover, const Polynomial& distance, ValueId row) {
  const Polynomial first = prover.formOf(row, 0);
  const Polynomial ahead = first - prover.formOf(row, 1);
  const auto parts = distance.linearIn(first.atoms().front());
  const auto isApartWhen = [&](const Polynomial& lead) {
    Prover given = prover;
    given.assumeAtLeast(lead, 1);
    return given.showsNonZero(distance);
  };
  return parts && !parts->first.asConstant() && prover.showsNonZero(distance - parts->first * ahead) &&
         isApartWhen(ahead) && isApartWhen(Polynomial(ahead.type()) - ahead);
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
    : kernel_(kernel), facts_(facts), axes_(axes), private_(kernel.axesOfKind(Axis::Kind::Loop)) {
  std::vector<const Op*> path;
  noteOwners(kernel.region, path, owners_);
}

AxisSet Overlaps::loopAxesOf(const Op& access) const { return operandAxes(access, axes_) & private_; }

void Overlaps::assumeGuards(Prover& prover, const Op& access, int point) const {
  const auto found = owners_.find(&access);
  for (const Op* owner : found == owners_.end() ? std::vector<const Op*>{} : found->second)
    if (owner->code == Opcode::If)
      prover.assume(owner->operands[0], point);
    else if (facts_.isExact(owner->operands[1]))
      prover.assumeAtLeast(
          prover.formOf(owner->operands[1], point) - prover.formOf(owner->regions.front().arguments.front(), point), 1);
  prover.assume(access.predicate(), point);
}

bool Overlaps::neverMeet(const Op& a, const Op& b) const {
  if (kernel_.typeOf(a.index()) != kernel_.typeOf(b.index())) return false;
  if (differInResidue(facts_.polynomial(a.index()), facts_.polynomial(b.index()))) return true;
  const Polynomial apart = lowestTerms(facts_.polynomial(a.index()) - facts_.polynomial(b.index()));
  const auto saysSo = [&](ValueId guard) {
    const Op& test = facts_.definition(guard);
    return test.code == Opcode::Ne &&
           lowestTerms(facts_.polynomial(test.operands[0]) - facts_.polynomial(test.operands[1])) == apart;
  };
  if ((loopAxesOf(a) | loopAxesOf(b)) == 0 && std::ranges::any_of(facts_.conjuncts(a.predicate()), saysSo)) return true;
  Prover prover(kernel_, facts_, [&](ValueId value) { return (axes_[value] & private_) != 0; });
  const Polynomial distance = prover.formOf(a.index(), 0) - prover.formOf(b.index(), 1);
  assumeGuards(prover, a, 0);
  const auto isRuledOut = [&](ValueId guard) { return (axes_[guard] & private_) == 0 && prover.refutes(guard); };
  if (std::ranges::any_of(facts_.conjuncts(b.predicate()), isRuledOut)) return true;
  assumeGuards(prover, b, 1);
  if (prover.showsNonZero(distance)) return true;
  return std::ranges::any_of(facts_.polynomial(a.index()).atoms(), [&](ValueId row) {
    return facts_.isDefinedBy(row, Opcode::Index) && (axes_[row] & private_) != 0 &&
           showsNonZeroByRows(prover, distance, row);
  });
}

/// As with the digits of a number: in some order, each stride passes all that the smaller ones add up to.
bool Overlaps::pointsAreApart(const Op& access) const {
  if (access.isDistinct) return true;
  std::vector<int> axes = axesIn(loopAxesOf(access));
  if (axes.size() > maxAxesOrdered) return false;
  Prover prover(kernel_, facts_);
  std::map<int, Polynomial> positions;
  for (const ValueId atom : facts_.polynomial(access.index()).atoms())
    if (facts_.isDefinedBy(atom, Opcode::Index)) positions.emplace(facts_.definition(atom).target, prover.formOf(atom));
  assumeGuards(prover, access, 0);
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
  for (const int axis : axesIn(loopAxesOf(access))) {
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
