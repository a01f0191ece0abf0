#include "core/lift/roller.h"

#include "core/base/accuracy.h"

#include <algorithm>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;
using analysis::Samples;

Roller::Roller(Kernel& kernel, const Survey& survey)
    : kernel_(kernel), survey_(survey), placeOfValue_(survey.kernel.values.size()),
      owners_(survey.kernel.values.size()) {
  int place = 0;
  number(survey.kernel.region, place);
}

void Roller::number(const Region& region, int& place) {
  places_[&region] = ++place;
  for (const ValueId argument : region.arguments) placeOfValue_[argument] = place;
  for (const Op& op : region.ops) {
    for (const Region& nested : op.regions) {
      for (const ValueId argument : nested.arguments) owners_[argument] = &op;
      number(nested, place);
    }
    places_[&op] = ++place;
    for (const ValueId result : op.results) placeOfValue_[result] = place;
  }
}

Builder Roller::after(const Op& op) { return {kernel_, added_[places_.at(&op)], op.origins}; }

Builder Roller::afterAll(const Members& members) {
  const ValueId last = std::ranges::max(members, {}, [&](ValueId member) { return placeOfValue_[member]; });
  const Op* const op = survey_.definitions[last];
  return {kernel_, added_[placeOfValue_[last]], op != nullptr ? op->origins : Origins{}};
}

std::optional<ValueId> Roller::roll(const Members& members, const Layout& layout) {
  if (std::ranges::count(members, members.front()) == std::ssize(members)) return members.front();
  if (const auto found = known_.find({members, layout}); found != known_.end()) return found->second;
  const auto rolled = build(members, layout);
  if (rolled) inheritName(kernel_, members.front(), *rolled);
  return known_[{members, layout}] = rolled;
}

std::optional<ValueId> Roller::build(const Members& members, const Layout& layout) {
  const ScalarType type = kernel_.typeOf(members.front());
  if (!std::ranges::all_of(members, [&](ValueId member) { return kernel_.typeOf(member) == type; }))
    return std::nullopt;
  if (const auto index = type == ScalarType::I32 ? fitIndex(members, layout) : std::nullopt) return index;
  std::vector<const Op*> ops;
  ops.reserve(members.size());
  for (const ValueId member : members)
    ops.push_back(owners_[member] != nullptr ? owners_[member] : survey_.definitions[member]);
  const Op& first = *ops.front();
  if (!isPure(first.code) && first.code != Opcode::Load) {
    if (std::ranges::count(ops, &first) != std::ssize(ops)) return std::nullopt;
    if (first.code == Opcode::If) return merge(first, members, layout);
    return first.code == Opcode::For ? carry(first, members, layout) : std::nullopt;
  }
  const auto [earliest, latest] = std::ranges::minmax(ops, {}, [&](const Op* op) { return places_.at(op); });
  // All are read where the last one was.
  const auto changes = [&](const Op& op) {
    return (writesMemory(op.code) && op.target == first.target && !dropped_.contains(&op)) ||
           (op.code == Opcode::Barrier && survey_.written.contains(first.target));
  };
  if (first.operands.empty() ||
      (first.code == Opcode::Load && anyBetween(survey_.kernel.region, *earliest, *latest, changes)))
    return std::nullopt;
  auto rolled = rollOperands(ops, layout);
  return rolled ? std::optional(afterAll(members).append(std::move(*rolled), type)) : std::nullopt;
}

std::optional<Op> Roller::rollOperands(const std::vector<const Op*>& ops, const Layout& layout) {
  Op rolled = *ops.front();
  for (const Op* op : ops) {
    if (op->code != rolled.code || op->operands.size() != rolled.operands.size() || op->target != rolled.target ||
        op->combiner != rolled.combiner || op->axes != rolled.axes || op->isVolatile)
      return std::nullopt;
    rolled.noSignedWrap &= op->noSignedWrap;
    rolled.isUnfused |= op->isUnfused;
    setAccuracy(rolled, std::min(accuracyOf(rolled), accuracyOf(*op)));
    mergeOrigins(rolled.origins, op->origins);
  }
  for (size_t at = 0; at < rolled.operands.size(); ++at) {
    Members operands(ops.size());
    std::ranges::transform(ops, operands.begin(), [&](const Op* op) { return op->operands[at]; });
    const auto operand = roll(operands, layout);
    if (!operand) return std::nullopt;
    rolled.operands[at] = *operand;
  }
  return rolled;
}

/// Each product of what the members share must have a factor that is affine in the coordinates.
std::optional<ValueId> Roller::fitIndex(const Members& members, const Layout& layout) {
  std::map<Polynomial::Monomial, Samples> factors;
  for (size_t member = 0; member < members.size(); ++member) {
    const Polynomial polynomial = survey_.facts.polynomial(members[member]);
    for (const auto& [monomial, coefficient] : polynomial.terms())
      factors.try_emplace(monomial, members.size()).first->second[member] = coefficient;
  }
  std::map<Polynomial::Monomial, std::vector<int64_t>> slopes;
  for (const auto& [shared, samples] : factors) {
    auto fitted = analysis::fitAffine(layout.coordinates, samples);
    const bool moves = std::ranges::count(samples, samples.front()) != std::ssize(samples);
    const auto isSize = [&](ValueId atom) {
      return survey_.axes[atom] == 0 && owners_[atom] == nullptr && isPure(survey_.definitions[atom]->code);
    };
    if (!fitted || (moves && !std::ranges::all_of(shared, isSize))) return std::nullopt;
    slopes[shared] = std::move(*fitted);
  }
  Builder builder = afterAll(members);
  Polynomial sum;
  for (const auto& [shared, slope] : slopes) {
    Polynomial product;
    product.add(shared, 1);
    Polynomial factor(ScalarType::I32, slope.back());
    for (size_t at = 0; at < layout.axes.size(); ++at) factor.add({builder.index(layout.axes[at])}, slope[at]);
    sum = sum + product * factor;
  }
  const size_t first = builder.region().ops.size();
  const ValueId index = buildPolynomial(builder, sum);
  // They are the same numbers as before, so what was known of their sign stays known.
  if (std::ranges::all_of(members, [&](ValueId member) { return survey_.facts.isExact(member); }) &&
      std::ranges::all_of(sum.terms(), [](const auto& term) { return term.second > 0; }) &&
      std::ranges::all_of(members, [&](ValueId member) { return survey_.facts.range(member).isNonNegative(); }))
    for (Op& step : std::span(builder.region().ops).subspan(first)) step.noSignedWrap = step.code != Opcode::Const;
  return index;
}

std::optional<ValueId> Roller::carry(const Op& loop, const Members& members, const Layout& layout) {
  const Region& body = loop.regions.front();
  const bool isInside = owners_[members.front()] != nullptr;
  const std::span<const ValueId> variables = isInside ? std::span(body.arguments).subspan(1) : std::span(loop.results);
  Members initial, arguments, next, results;
  for (const ValueId member : members) {
    const auto at = static_cast<size_t>(std::ranges::find(variables, member) - variables.begin());
    if (at == variables.size()) return std::nullopt;
    initial.push_back(loop.operands[at + 3]);
    arguments.push_back(body.arguments[at + 1]);
    next.push_back(body.ops.back().operands[at]);
    results.push_back(loop.results[at]);
  }
  const ValueId argument = kernel_.addValue(kernel_.values[arguments.front()]);
  const ValueId result = kernel_.addValue(kernel_.values[results.front()]);
  known_[{arguments, layout}] = argument;
  known_[{results, layout}] = result;
  const auto start = roll(initial, layout);
  const auto step = start ? roll(next, layout) : std::nullopt;
  if (!step) return std::nullopt;
  gained_[&loop].push_back({result, {*step}, *start, argument});
  return isInside ? argument : result;
}

std::optional<ValueId> Roller::merge(const Op& branch, const Members& members, const Layout& layout) {
  const auto rollSide = [&](size_t side) {
    Members yielded(members.size());
    std::ranges::transform(members, yielded.begin(), [&](ValueId member) {
      return branch.regions[side].ops.back().operands[std::ranges::find(branch.results, member) -
                                                      branch.results.begin()];
    });
    return roll(yielded, layout);
  };
  const auto taken = rollSide(0);
  const auto skipped = taken ? rollSide(1) : std::nullopt;
  if (!skipped) return std::nullopt;
  return gained_[&branch]
      .emplace_back(Gained{kernel_.addValue(kernel_.values[members.front()]), {*taken, *skipped}})
      .result;
}

bool Roller::rollStores(const std::vector<const Op*>& stores, const Layout& layout) {
  dropped_.insert(stores.begin(), stores.end());
  auto rolled = rollOperands(stores, layout);
  if (rolled)
    after(*std::ranges::max(stores, {}, [&](const Op* op) { return places_.at(op); })).append(std::move(*rolled));
  return rolled.has_value();
}

Region Roller::rebuild(const Region& region) {
  Region built{region.arguments, std::move(added_[places_.at(&region)].ops)};
  for (const Op& op : region.ops) {
    Op copy = op;
    for (size_t at = 0; at < op.regions.size(); ++at) copy.regions[at] = rebuild(op.regions[at]);
    for (const Gained& variable : gained_[&op]) {
      copy.results.push_back(variable.result);
      for (size_t at = 0; at < op.regions.size(); ++at)
        copy.regions[at].ops.back().operands.push_back(variable.yielded[at]);
      if (op.code != Opcode::For) continue;
      copy.operands.push_back(variable.initial);
      copy.regions.front().arguments.push_back(variable.argument);
    }
    if (!dropped_.contains(&op)) built.ops.push_back(std::move(copy));
    std::ranges::move(added_[places_.at(&op)].ops, std::back_inserter(built.ops));
  }
  return built;
}

void Roller::finish() { kernel_.region = rebuild(survey_.kernel.region); }

} // namespace tilescope::lift
