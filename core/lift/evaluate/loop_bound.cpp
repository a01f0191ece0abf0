#include "core/lift/evaluate/loop_bound.h"

#include "core/lift/terms/algebra.h"

#include <algorithm>
#include <bit>
#include <set>

namespace tilescope::lift::symbolic {
namespace {

using analysis::Wide;
using simt::Opcode;

/// A GPU would take days for more.
constexpr Wide mostIterationsOfAll = Wide{1} << 47;
/// Each warp may have a row of its own length. If each thread has one, there is no tile to be found.
constexpr size_t mostRows = 32;

/// A 32-bit counter whose step is a power of two comes back to the same values after it wraps, so its loop would never
/// end.
std::optional<Wide> iterationsBeforeWrapping(Terms& terms, Term test, Term iteration, int64_t step) {
  const bool isNegated = terms[test].is(Opcode::Not);
  const Node comparison = terms[isNegated ? terms[test].operands[0] : test];
  const Term lesser = comparison.operands[isNegated ? 1 : 0];
  const auto parts = splitBy(terms, linearOf(terms, lesser), iteration);
  if (terms.typeOf(lesser) != ScalarType::I32 || !std::has_single_bit(static_cast<uint64_t>(step)) || !parts ||
      !parts->first.hasValueOf({.constant = step}))
    return std::nullopt;
  const Wide highest = comparison.code == Opcode::ULt ? Wide{UINT32_MAX} : Wide{INT32_MAX};
  return (highest - rangeOf(terms, parts->second).low) / step;
}

Linear longestOf(Terms& terms, const std::map<int, Linear>& distances, const std::map<int, Term>& masks) {
  const auto fits = [&](const auto& one) {
    return rangeOf(terms, one.second).within(analysis::Range::of(ScalarType::I32));
  };
  const ScalarType type = std::ranges::all_of(distances, fits) ? ScalarType::I32 : ScalarType::I64;
  Term longest = none;
  for (const auto& [form, distance] : distances) {
    const Term own = select(terms, masks.at(form), termOf(terms, type, distance), immediate(type, 0));
    longest =
        longest == none
            ? own
            : terms.make(
                  {.kind = Kind::Op, .code = Opcode::SMax, .type = type, .detail = 1, .operands = {longest, own}});
  }
  return linearOf(terms, longest);
}

} // namespace

Term asUpperBound(Terms& terms, Term test, Term iteration) {
  const Node outer = terms[test];
  const Node equal = terms[outer.is(Opcode::Not) ? outer.operands[0] : none];
  const bool isAboveZero = outer.is(Opcode::ULt) && terms.isZero(outer.operands[0]);
  if (!isAboveZero && !equal.is(Opcode::Eq)) return test;
  const auto [a, b, unused] = (isAboveZero ? outer : equal).operands;
  const ScalarType type = terms.typeOf(a);
  const auto parts = isIndexType(type)
                         ? splitBy(terms, difference(terms, linearOf(terms, b), linearOf(terms, a)), iteration)
                         : std::nullopt;
  if (!parts || !parts->first.isConstant() || std::abs(parts->first.constant) != 1) return test;
  Linear left = scaled(terms, parts->second, -parts->first.constant);
  left.isExact = false;
  const Term start = termOf(terms, type, left);
  const auto wide = [&](Term term) {
    return terms.typeOf(term) == ScalarType::I64 ? term : apply(terms, Opcode::ZExt, ScalarType::I64, {term});
  };
  return apply(terms, Opcode::ULt, ScalarType::I1, {wide(iteration), wide(start)});
}

Lanes withoutStarts(Terms& terms, Lanes test, std::span<const int> threads, Term iteration) {
  if (test.isUniform()) return test;
  std::set<int> counters;
  for (const int thread : threads) {
    const Node outer = terms[test[thread]];
    const Node comparison = outer.is(Opcode::Not) ? terms[outer.operands[0]] : outer;
    for (const Term side : std::span(comparison.operands).first(2))
      if (terms.has(side, terms[iteration].content)) counters.insert(linearOf(terms, side).form);
  }
  if (counters.size() == 1) return test;
  for (const int thread : threads) {
    const auto [step, first] = *splitBy(terms, *marginOf(terms, test[thread]), iteration);
    const Linear distance{first.form};
    const Linear travelled =
        sum(terms, scaled(terms, linearOf(terms, iteration), -step.constant), {.constant = -first.constant - 1});
    const bool fits =
        rangeOf(terms, distance).unite(rangeOf(terms, travelled)).within(analysis::Range::of(ScalarType::I32));
    const ScalarType type = fits ? ScalarType::I32 : ScalarType::I64;
    test.terms[thread] =
        apply(terms, Opcode::SLt, ScalarType::I1, {termOf(terms, type, travelled), termOf(terms, type, distance)});
  }
  return test;
}

std::optional<LoopBound> boundOf(Terms& terms, const Lanes& test, const Lanes& mask, std::span<const int> threads,
                                 Term iteration) {
  std::map<int, Linear> distances; // The longest of each form.
  std::map<int, Term> masks;
  std::optional<LoopBound> bound;
  Term longest = none;
  for (const int thread : test.isUniform() ? threads.first(1) : threads) {
    const auto margin = marginOf(terms, test[thread]);
    const auto parts = margin ? splitBy(terms, *margin, iteration) : std::nullopt;
    if (!parts || !parts->first.isConstant() || parts->first.constant >= 0) return std::nullopt;
    const LoopBound own{sum(terms, parts->second, {.constant = 1}), -parts->first.constant};
    if (bound && bound->step != own.step) return std::nullopt;
    if (Term& shared = masks.emplace(own.distance.form, mask[thread]).first->second; shared != mask[thread])
      shared = none;
    const auto [known, isNew] = distances.emplace(own.distance.form, own.distance);
    if (!isNew && known->second.constant >= own.distance.constant) continue;
    known->second = own.distance;
    bound = own;
    longest = test[thread];
  }
  if (!bound || distances.size() > mostRows) return std::nullopt;
  if (distances.size() > 1) {
    // A row that is not there has no length, whatever lies where that would be read.
    if (std::ranges::any_of(masks, [](const auto& one) { return one.second == none; })) return std::nullopt;
    bound->distance = longestOf(terms, distances, masks);
  }
  const int depth = terms.variableOf(iteration).depth;
  if ((terms.form(bound->distance.form).content &
       (content::iteration(depth) | content::carried(depth) | content::gaps)) != 0)
    return std::nullopt;
  const Wide needed = (rangeOf(terms, bound->distance).high + bound->step - 1) / bound->step;
  const auto beforeWrapping =
      distances.size() == 1 ? iterationsBeforeWrapping(terms, longest, iteration, bound->step) : std::nullopt;
  const Wide possible = beforeWrapping.value_or(mostIterationsOfAll);
  bound->mostIterations = std::clamp<Wide>(std::min(needed, possible), 1, mostIterationsOfAll);
  return bound;
}

} // namespace tilescope::lift::symbolic
