#include "core/rewrite/reindexer.h"

#include <algorithm>

namespace tilescope::rewrite {

using namespace simt;
using analysis::Polynomial;

std::optional<ValueId> Reindexer::of(ValueId value) {
  if (!survey_.variesAlong(value, options_.axes)) return value;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  // A rule that asks for the very value that it was given gets nothing.
  known_[value] = std::nullopt;
  const std::optional<ValueId> made = copy(value);
  if (made && *made >= std::ssize(survey_.kernel.values)) inheritName(kernel_, value, *made);
  return known_[value] = made;
}

std::optional<Polynomial> Reindexer::ofAtoms(const Polynomial& polynomial) {
  Polynomial result(polynomial.type());
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    Polynomial term(polynomial.type(), coefficient);
    for (const ValueId atom : monomial) {
      const auto moved = of(atom);
      if (!moved) return std::nullopt;
      term = term * Polynomial::atom(polynomial.type(), *moved);
    }
    result = result + term;
  }
  return result;
}

std::optional<Op> Reindexer::withOperands(const Op& op) {
  Op moved = op;
  for (ValueId& operand : moved.operands) {
    const auto replaced = of(operand);
    if (!replaced) return std::nullopt;
    operand = *replaced;
  }
  return moved;
}

bool Reindexer::canCopy(const Op& op) const {
  if (op.code == Opcode::Index) return false;
  if (isPure(op.code)) return (op.axes & (options_.axes | options_.brought)) == 0;
  if (op.code != Opcode::Load || op.isVolatile) return false;
  if (options_.into != nullptr) return !survey_.written.contains(op.target);
  return !accessesSpace(kernel_, op, MemorySpace::Local) || (options_.axes & ~survey_.loopAxes) == 0;
}

std::optional<ValueId> Reindexer::copy(ValueId value) {
  const Op* const op = survey_.definitions[value];
  if (op == nullptr) return std::nullopt;
  const auto builder = [&] {
    return Builder(kernel_, options_.into != nullptr ? *options_.into : beside_[value], op->origins);
  };
  if (kernel_.typeOf(value) == ScalarType::I32)
    if (const auto moved = options_.rule(*this, survey_.facts.polynomial(value))) {
      Builder place = builder();
      const size_t first = place.region().ops.size();
      const ValueId built = buildPolynomial(place, *moved);
      // It is the same number as before, so what was known of its sign stays known.
      if (survey_.facts.range(value).isNonNegative() &&
          std::ranges::all_of(moved->terms(), [](const auto& term) { return term.second > 0; }))
        for (Op& step : std::span(place.region().ops).subspan(first)) step.noSignedWrap = step.code != Opcode::Const;
      return built;
    }
  auto moved = canCopy(*op) ? withOperands(*op) : std::nullopt;
  if (!moved) return std::nullopt;
  Builder place = builder();
  if (op->code == Opcode::Load && options_.guard)
    moved->operands[1] = place.apply(Opcode::And, {*options_.guard, moved->predicate()});
  moved->results.clear();
  return place.append(std::move(*moved), kernel_.typeOf(value));
}

void Reindexer::placeCopies() {
  const auto place = [&](const auto& self, Region& region) -> void {
    for (Op& op : std::exchange(region.ops, {})) {
      for (Region& nested : op.regions) self(self, nested);
      const auto copies = op.results.size() == 1 ? beside_.find(op.result()) : beside_.end();
      region.ops.push_back(std::move(op));
      if (copies != beside_.end()) std::ranges::move(copies->second.ops, std::back_inserter(region.ops));
    }
  };
  place(place, kernel_.region);
}

Reindexer::Rule movingTo(const Survey& survey, int axis, const Polynomial& position) {
  return [&survey, axis, position](Reindexer&, const Polynomial& polynomial) -> std::optional<Polynomial> {
    const std::vector<ValueId> atoms = polynomial.atoms();
    const bool isIndex = atoms.size() == 1 && polynomial == Polynomial::atom(ScalarType::I32, atoms.front()) &&
                         survey.facts.isDefinedBy(atoms.front(), Opcode::Index) &&
                         survey.facts.definition(atoms.front()).target == axis;
    return isIndex ? std::optional(position) : std::nullopt;
  };
}

std::optional<ValueId> valueAt(Kernel& kernel, const Survey& survey, Builder& builder, ValueId value, int axis,
                               ValueId position, AxisSet brought, std::optional<ValueId> guard) {
  return Reindexer(kernel, survey,
                   {.axes = axisBit(axis),
                    .rule = movingTo(survey, axis, Polynomial::atom(ScalarType::I32, position)),
                    .brought = brought,
                    .into = &builder.region(),
                    .guard = guard})
      .of(value);
}

} // namespace tilescope::rewrite
