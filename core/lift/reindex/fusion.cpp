#include "core/lift/reindex/fusion.h"

#include "core/lift/terms/integers.h"

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;
using enum ScalarType;

Term restOf(Terms& terms, Term outer, int64_t extent, Term whole) {
  return termOf(terms, I64, difference(terms, linearOf(terms, whole), scaled(terms, linearOf(terms, outer), extent)));
}

} // namespace

Fusion::Fusion(Terms& terms, Term outer, Term inner, int64_t extent, Term whole)
    : terms_(terms), outer_(outer), inner_(inner), extent_(extent),
      substitute_(terms, inner, restOf(terms, outer, extent, whole)),
      rewriter_(terms, content::axes | terms[outer].content,
                [this](Term term) { return term == inner_ ? std::optional(substitute_(term)) : widenedGuard(term); }) {}

std::optional<Term> Fusion::widenedGuard(Term guard) {
  const Node test = terms_[guard];
  if ((!test.is(Opcode::SLt) && !test.is(Opcode::ULt)) || mentions(terms_, guard, inner_)) return std::nullopt;
  // `n < i + 4` is the opposite of a bound.
  const bool isOpposite = mentions(terms_, test.operands[1], outer_);
  const auto position = exactValueOf(terms_, test.operands[isOpposite ? 1 : 0], test.code == Opcode::ULt);
  const Term limit = test.operands[isOpposite ? 0 : 1];
  const auto bound = exactValueOf(
      terms_,
      test.code == Opcode::ULt && terms_.typeOf(limit) == I32 ? apply(terms_, Opcode::ZExt, I64, {limit}) : limit,
      false);
  const auto parts = position ? splitBy(terms_, *position, outer_) : std::nullopt;
  if (!parts || !bound || terms_.has(limit, content::axes) || !parts->first.isConstant() || parts->first.constant < 1 ||
      (test.code == Opcode::ULt && !rangeOf(terms_, *bound).isNonNegative()))
    return std::nullopt;
  const int64_t step = parts->first.constant;
  const auto vector = quotient(terms_, {position->form}, step);
  if (!vector || !rangeOf(terms_, *vector).isNonNegative()) return std::nullopt;

  const Linear room = sum(terms_, *bound, {.constant = (isOpposite ? 1 : 0) - position->constant});
  const Linear vectors = step == 1 ? room : linearOf(terms_, countOf(terms_, I64, room, step));
  const Linear end = scaled(terms_, vectors, extent_);
  const Linear element = linearOf(
      terms_,
      substitute_(termOf(terms_, I64, sum(terms_, scaled(terms_, *vector, extent_), linearOf(terms_, inner_)))));
  const auto fits = [&](const Linear& value) { return rangeOf(terms_, value).within(analysis::Range::of(I32)); };
  if (!rangeOf(terms_, end).unite(rangeOf(terms_, element)).within(analysis::Range::of(I64))) return std::nullopt;
  const ScalarType type = fits(element) && fits(end) ? I32 : I64;
  terms_.setOrigin(test);
  const Term below = apply(terms_, Opcode::SLt, I1, {termOf(terms_, type, element), termOf(terms_, type, end)});
  return isOpposite ? negation(terms_, below) : below;
}

} // namespace tilescope::lift::symbolic
