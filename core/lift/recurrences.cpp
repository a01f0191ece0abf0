#include "core/lift/recurrences.h"

#include "core/simt/combiner.h"

#include <algorithm>
#include <cmath>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

namespace {

struct Ordering {
  Opcode test;
  Opcode mirrored;
  Opcode combiner;
  bool isStrict;
};

constexpr Ordering orderings[] = {
    {Opcode::FGt, Opcode::FLt, Opcode::FMax, true}, {Opcode::FGe, Opcode::FLe, Opcode::FMax, false},
    {Opcode::FLt, Opcode::FGt, Opcode::FMin, true}, {Opcode::FLe, Opcode::FGe, Opcode::FMin, false},
    {Opcode::SGt, Opcode::SLt, Opcode::SMax, true}, {Opcode::SGe, Opcode::SLe, Opcode::SMax, false},
    {Opcode::SLt, Opcode::SGt, Opcode::SMin, true}, {Opcode::SLe, Opcode::SGe, Opcode::SMin, false},
    {Opcode::UGt, Opcode::ULt, Opcode::UMax, true}, {Opcode::UGe, Opcode::ULe, Opcode::UMax, false},
    {Opcode::ULt, Opcode::UGt, Opcode::UMin, true}, {Opcode::ULe, Opcode::UGe, Opcode::UMin, false}};

const Ordering* orderingOf(Opcode test) {
  const Ordering* const found = std::ranges::find(orderings, test, &Ordering::test);
  return found == std::end(orderings) ? nullptr : found;
}

ValueId reduction(Builder& builder, Opcode combiner, ValueId value, ValueId mask, int axis) {
  return builder.append(
      {.code = Opcode::Reduce, .operands = {value, mask}, .combiner = combiner, .axes = axisBit(axis)},
      builder.typeOf(value));
}

} // namespace

Recurrences::Recurrences(const Survey& survey, const Op& loop)
    : survey_(survey), loop_(loop), body_(loop.regions.front()), solutions_(loop.results.size()) {
  for (size_t at = 0; at < solutions_.size(); ++at)
    if (stepOf(at))
      solutions_[at] = Solution{.kind = Solution::Kind::Induction};
    else
      dependent_[carried(at)] = {at};
  for (const Op& op : body_.ops)
    for (const ValueId operand : op.operands)
      if (depends(operand) && !op.results.empty())
        dependent_[op.result()].insert(dependent_[operand].begin(), dependent_[operand].end());
  // Witnesses and rescaled sums follow a value that is solved before them.
  for (const auto solve :
       {&Recurrences::asReduction, &Recurrences::asBest, &Recurrences::asWitness, &Recurrences::asRescaled})
    for (size_t at = 0; at < solutions_.size(); ++at)
      if (!solutions_[at]) solutions_[at] = (this->*solve)(at);
  for (size_t at = 0; at < solutions_.size() && !obstacle_; ++at)
    if (!solutions_[at]) obstacle_ = survey.kernel.values[carried(at)].name;
}

std::optional<analysis::Polynomial> Recurrences::stepOf(size_t at) const {
  const ScalarType type = survey_.kernel.typeOf(carried(at));
  if (type != ScalarType::I32 && type != ScalarType::I64) return std::nullopt;
  const analysis::Polynomial step = survey_.facts.polynomial(next(at)) - survey_.facts.polynomial(carried(at));
  const auto isOfTheBody = [&](ValueId atom) {
    const auto defines = [&](const Op& op) { return std::ranges::count(op.results, atom) > 0; };
    return std::ranges::count(body_.arguments, atom) > 0 || std::ranges::any_of(body_.ops, defines);
  };
  return std::ranges::none_of(step.atoms(), isOfTheBody) ? std::optional(step) : std::nullopt;
}

ValueId Recurrences::afterIterations(Builder& builder, size_t at, ValueId iterations) const {
  const analysis::Polynomial step = *stepOf(at);
  if (step.type() != ScalarType::I32) iterations = builder.cast(Opcode::SExt, iterations, step.type());
  return builder.apply(
      Opcode::Add, {loop_.operands[at + 3], builder.apply(Opcode::Mul, {iterations, buildPolynomial(builder, step)})});
}

std::vector<ValueId> Recurrences::defineInductions(Builder& builder, int axis) const {
  std::vector<ValueId> defined;
  for (size_t at = 0; at < solutions_.size(); ++at) {
    if (solutions_[at]->kind != Solution::Kind::Induction) continue;
    const ValueId value = afterIterations(builder, at, builder.index(axis));
    builder.append({.code = Opcode::Add,
                    .operands = {value, builder.integer(builder.typeOf(value), 0)},
                    .results = {carried(at)}});
    defined.push_back(carried(at));
  }
  return defined;
}

bool Recurrences::reaches(ValueId value, size_t at) const {
  return depends(value) && dependent_.at(value).contains(at);
}

/// Follows the one path from the next value back to the carried one, and notes what joins it on the way.
bool Recurrences::collect(ValueId value, size_t at, const std::vector<Guard>& guards, Solution& solution) const {
  const Op& op = survey_.facts.definition(value);
  if (solution.kind == Solution::Kind::Rescaled) {
    if (value == carried(at)) return false;
    if (op.code == Opcode::FMul && std::ranges::count(op.operands, carried(at)) == 1) {
      solution.rescale = op.operands[op.operands[0] == carried(at) ? 1 : 0];
      return true;
    }
    if (op.code == Opcode::Fma && std::ranges::count(std::span(op.operands).first(2), carried(at)) == 1) {
      solution.rescale = op.operands[op.operands[0] == carried(at) ? 1 : 0];
      solution.terms.push_back({op.operands[2], guards});
      return true;
    }
  }
  if (value == carried(at)) return true;
  if (op.code == Opcode::Select && solution.kind == Solution::Kind::Reduce) {
    const auto side = [&](bool holds) {
      std::vector<Guard> inner = guards;
      inner.push_back({op.operands[0], holds});
      return collect(op.operands[holds ? 1 : 2], at, inner, solution);
    };
    return !depends(op.operands[0]) && side(true) && side(false);
  }
  const bool subtracts = op.code == Opcode::FSub || op.code == Opcode::Sub;
  const Opcode combiner = op.code == Opcode::Sub                ? Opcode::Add
                          : subtracts || op.code == Opcode::Fma ? Opcode::FAdd
                                                                : op.code;
  const auto onPath = [&](ValueId operand) { return reaches(operand, at); };
  if (!isCombiner(combiner) || solution.combiner.value_or(combiner) != combiner ||
      std::ranges::count_if(op.operands, onPath) != 1)
    return false;
  solution.combiner = combiner;
  const auto path = std::ranges::find_if(op.operands, onPath) - op.operands.begin();
  if ((subtracts && path != 0) || (op.code == Opcode::Fma && path != 2)) return false;
  solution.terms.push_back(op.code == Opcode::Fma ? Term{op.operands[0], guards, op.operands[1]}
                                                  : Term{op.operands[1 - path], guards, std::nullopt, subtracts});
  return collect(op.operands[path], at, guards, solution);
}

std::optional<Recurrences::Solution> Recurrences::asReduction(size_t at) const {
  // A sum in half precision rounds at each step, which a tile's would not.
  const ScalarType type = survey_.kernel.typeOf(carried(at));
  Solution solution;
  const auto isFree = [&](const Term& term) {
    return !depends(term.value) && !depends(term.factor.value_or(term.value));
  };
  if (!collect(next(at), at, {}, solution) || solution.terms.empty() || !std::ranges::all_of(solution.terms, isFree))
    return std::nullopt;
  const bool rounds = solution.combiner == Opcode::FAdd || solution.combiner == Opcode::FMul;
  return rounds && byteSize(type) < 4 ? std::nullopt : std::optional(solution);
}

std::pair<ValueId, std::vector<ValueId>> Recurrences::replacementOf(size_t at) const {
  ValueId value = next(at);
  std::vector<ValueId> conditions;
  for (const Op* op = &survey_.facts.definition(value); op->code == Opcode::Select && op->operands[2] == carried(at);
       op = &survey_.facts.definition(value)) {
    std::ranges::copy(survey_.facts.conjuncts(op->operands[0]), std::back_inserter(conditions));
    value = op->operands[1];
  }
  std::ranges::sort(conditions);
  return {value, conditions};
}

std::optional<Recurrences::Solution> Recurrences::asBest(size_t at) const {
  const auto [value, conditions] = replacementOf(at);
  Solution solution{.kind = Solution::Kind::Best, .terms = {{value}}, .keepsIf = conditions};
  for (const ValueId condition : conditions) {
    if (!depends(condition)) {
      solution.terms.front().guards.push_back({condition, true});
      continue;
    }
    const Op& test = survey_.facts.definition(condition);
    const Ordering* ordering = orderingOf(test.code);
    if (ordering != nullptr && test.operands == std::vector{carried(at), value})
      ordering = orderingOf(ordering->mirrored);
    else if (test.operands != std::vector{value, carried(at)})
      return std::nullopt;
    if (ordering == nullptr || solution.combiner) return std::nullopt;
    solution.test = ordering->test;
    solution.combiner = ordering->combiner;
  }
  return solution.combiner && !depends(value) ? std::optional(solution) : std::nullopt;
}

std::optional<Recurrences::Solution> Recurrences::asWitness(size_t at) const {
  const auto [value, conditions] = replacementOf(at);
  const ScalarType type = survey_.kernel.typeOf(value);
  if (depends(value) || !isInteger(type) || byteSize(type) < 4) return std::nullopt;
  for (size_t best = 0; best < solutions_.size(); ++best)
    if (solutions_[best] && solutions_[best]->kind == Solution::Kind::Best && solutions_[best]->keepsIf == conditions)
      return Solution{.kind = Solution::Kind::Witness, .terms = {{value}}, .leader = best};
  return std::nullopt;
}

/// Whether moving the maximum from `next` to another multiplies the value by the exponential of their difference.
bool Recurrences::scalesWith(ValueId value, const Op& rescale) const {
  const Op& op = survey_.facts.definition(value);
  const auto scales = [&](size_t at) { return scalesWith(op.operands[at], rescale); };
  const auto isFree = [&](size_t at) { return !depends(op.operands[at]); };
  if (op.code == rescale.code) {
    const Op& shifted = survey_.facts.definition(op.operands[0]);
    return shifted.code == Opcode::FSub && !depends(shifted.operands[0]) &&
           shifted.operands[1] == survey_.facts.definition(rescale.operands[0]).operands[1];
  }
  switch (op.code) {
  case Opcode::FMul: return (isFree(0) && scales(1)) || (isFree(1) && scales(0));
  case Opcode::FAdd: return scales(0) && scales(1);
  case Opcode::Reduce: return op.combiner == Opcode::FAdd && isFree(1) && scales(0);
  case Opcode::Select: return isFree(0) && survey_.facts.isConstant(op.operands[2], 0) && scales(1);
  default: return false;
  }
}

std::optional<Recurrences::Solution> Recurrences::asRescaled(size_t at) const {
  const auto [value, conditions] = replacementOf(at);
  std::vector<Guard> guards;
  for (const ValueId condition : conditions) {
    if (depends(condition)) return std::nullopt;
    guards.push_back({condition, true});
  }
  Solution solution{.kind = Solution::Kind::Rescaled, .combiner = Opcode::FAdd};
  if (!collect(value, at, guards, solution) || solution.terms.empty()) return std::nullopt;
  const Op& rescale = survey_.facts.definition(solution.rescale);
  if (rescale.code != Opcode::Exp && rescale.code != Opcode::Exp2) return std::nullopt;
  const auto scales = [&](const Term& term) {
    if (!term.factor) return scalesWith(term.value, rescale);
    return depends(term.value) ? !depends(*term.factor) && scalesWith(term.value, rescale)
                               : scalesWith(*term.factor, rescale);
  };
  const Op& step = survey_.facts.definition(rescale.operands[0]);
  for (size_t peak = 0; peak < solutions_.size(); ++peak) {
    const auto& leader = solutions_[peak];
    if (!leader || leader->kind != Solution::Kind::Reduce || leader->combiner != Opcode::FMax) continue;
    const auto [raised, raisedIf] = replacementOf(peak);
    solution.leader = peak;
    if (step.code == Opcode::FSub && step.operands == std::vector{carried(peak), raised} && raisedIf == conditions &&
        std::ranges::all_of(solution.terms, scales))
      return solution;
  }
  return std::nullopt;
}

/// Terms under the same guards share one reduction.
ValueId Recurrences::reduceTerms(Builder& builder, const Solution& solution, int axis, ValueId live,
                                 const Substitution& replaced) const {
  const Opcode combiner = *solution.combiner;
  const auto join = [&](std::optional<ValueId>& sum, ValueId value) {
    sum = sum ? builder.apply(combiner, {*sum, value}) : value;
  };
  std::optional<ValueId> total;
  std::optional<ValueId> together;
  for (auto term = solution.terms.rbegin(); term != solution.terms.rend(); ++term) {
    ValueId value = lookUp(replaced, term->value);
    if (term->factor) value = builder.apply(Opcode::FMul, {value, lookUp(replaced, *term->factor)});
    if (term->isNegated) value = builder.apply(combiner == Opcode::Add ? Opcode::Neg : Opcode::FNeg, {value});
    join(together, value);
    if (term + 1 != solution.terms.rend() && (term + 1)->guards == term->guards) continue;
    std::vector<ValueId> mask{live};
    for (const Guard& guard : term->guards)
      mask.push_back(guard.holds ? guard.condition : builder.apply(Opcode::Not, {guard.condition}));
    join(total, reduction(builder, combiner, *std::exchange(together, std::nullopt), allOf(builder, mask), axis));
  }
  return *total;
}

std::vector<ValueId> Recurrences::build(Builder& builder, int axis, ValueId live) const {
  std::vector<ValueId> results(solutions_.size(), -1);
  std::vector<ValueId> reductions(solutions_.size(), -1);
  const auto initial = [&](size_t at) { return loop_.operands[at + 3]; };
  const auto forEach = [&](Solution::Kind kind, const auto& solve) {
    for (size_t at = 0; at < solutions_.size(); ++at) {
      if (solutions_[at]->kind != kind) continue;
      const Op* const update = survey_.definitions[next(at)];
      builder.origins = update != nullptr ? update->origins : Origins{};
      mergeOrigins(builder.origins, loop_.origins);
      results[at] = solve(at, *solutions_[at]);
      inheritName(builder.body(), carried(at), results[at]);
    }
  };
  const auto withInitial = [&](Opcode combiner, ValueId first, ValueId rest) {
    const bool isIdentity =
        first < std::ssize(survey_.axes) && survey_.facts.isConstant(first, identityOf(combiner, builder.typeOf(rest)));
    return isIdentity ? rest : builder.apply(combiner, {first, rest});
  };
  forEach(Solution::Kind::Induction, [&](size_t at, const Solution&) {
    return afterIterations(builder, at,
                           reduction(builder, Opcode::Add, builder.integer(ScalarType::I32, 1), live, axis));
  });
  forEach(Solution::Kind::Reduce, [&](size_t at, const Solution& solution) {
    return withInitial(*solution.combiner, initial(at), reduceTerms(builder, solution, axis, live));
  });
  // A start value that is NaN stays, since nothing beats it.
  forEach(Solution::Kind::Best, [&](size_t at, const Solution& solution) {
    reductions[at] = reduceTerms(builder, solution, axis, live);
    const ScalarType type = builder.typeOf(reductions[at]);
    const auto start = initial(at) < std::ssize(survey_.axes) ? survey_.facts.constant(initial(at)) : std::nullopt;
    // Written so, it can join a reduction over the threads.
    if (start && (!isFloat(type) || !std::isnan(decodeFloat(type, *start))))
      return builder.apply(*solution.combiner, {initial(at), reductions[at]});
    return builder.apply(Opcode::Select,
                         {builder.apply(solution.test, {reductions[at], initial(at)}), reductions[at], initial(at)});
  });
  forEach(Solution::Kind::Witness, [&](size_t at, const Solution& solution) {
    const Solution& best = *solutions_[solution.leader];
    const ValueId peak = reductions[solution.leader];
    const Opcode equal = isFloat(builder.typeOf(peak)) ? Opcode::FEq : Opcode::Eq;
    std::vector<ValueId> ties{live, builder.apply(equal, {best.terms.front().value, peak})};
    for (const Guard& guard : best.terms.front().guards) ties.push_back(guard.condition);
    const Opcode pick = orderingOf(best.test)->isStrict ? Opcode::SMin : Opcode::SMax;
    const ValueId iteration = reduction(builder, pick, builder.index(axis), allOf(builder, ties), axis);
    const ValueId isIteration = builder.apply(Opcode::Eq, {builder.index(axis), iteration});
    const ValueId found = reduction(builder, Opcode::Add, solution.terms.front().value, isIteration, axis);
    ValueId beats = builder.apply(best.test, {peak, initial(solution.leader)});
    // An empty integer reduction gives a number, which may tie with the start value.
    if (pick == Opcode::SMax)
      beats = builder.apply(Opcode::And,
                            {beats, builder.apply(Opcode::SGe, {iteration, builder.integer(ScalarType::I32, 0)})});
    return builder.apply(Opcode::Select, {beats, found, initial(at)});
  });
  forEach(Solution::Kind::Rescaled, [&](size_t at, const Solution& solution) {
    const ValueId peak = results[solution.leader];
    const ValueId raised = replacementOf(solution.leader).first;
    Substitution replaced{{raised, peak}};
    for (size_t other = 0; other < solutions_.size(); ++other)
      if (depends(carried(other))) replaced[carried(other)] = initial(other);
    for (const Op& op : body_.ops)
      if (!op.results.empty() && depends(op.result()) && op.result() != raised)
        builder.append(cloneOp(builder.body(), op, replaced));
    const ValueId sum = reduceTerms(builder, solution, axis, live, replaced);
    if (survey_.facts.isConstant(initial(at), 0)) return sum;
    const ValueId stays = builder.apply(Opcode::FEq, {initial(solution.leader), peak});
    const ValueId scaled = builder.apply(Opcode::FMul, {initial(at), lookUp(replaced, solution.rescale)});
    return builder.apply(Opcode::FAdd, {builder.apply(Opcode::Select, {stays, initial(at), scaled}), sum});
  });
  return results;
}

} // namespace tilescope::lift
