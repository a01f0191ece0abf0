#pragma once

#include "core/lift/terms/terms.h"

// A sum here is what any associative and commutative op makes: a maximum is one too.

namespace tilescope::lift::symbolic {

/// The op by which the term combines its operands, if it is a sum. `c ? s + x : s` is one.
std::optional<simt::Opcode> combinerOf(const Terms& terms, Term term);
/// Adds the leaves of the sum to `into`. Those of `c ? s + x : s` are the leaves of `s`, and `c ? x : 0`. With
/// `isRepeated` it is one iteration of a longer sum.
void appendSummands(Terms& terms, Term sum, simt::Opcode combiner, std::vector<Term>& into, bool isRepeated = false);
/// The reduction over a loop's iterations, each of which adds these terms.
Term reductionOver(Terms& terms, simt::Opcode combiner, Term iteration, Term count, std::span<const Term> added);
/// What a loop leaves in a value that it carries, if each iteration only adds terms to it.
std::optional<Term> summedOver(Terms& terms, Term iteration, Term count, Term carried, Term initial, Term next);
Term identityTerm(Terms& terms, simt::Opcode combiner, ScalarType type);

/// Sorts terms by shape, and those of one shape by the addresses in them. So the k-th summand of one output corresponds
/// to the k-th of the next, in whatever order each thread added them.
class TermOrder {
public:
  explicit TermOrder(Terms& terms) : terms_(terms) {}

  std::strong_ordering compare(Term left, Term right);
  void sort(std::span<Term> members);

private:
  std::strong_ordering compareAtoms(Term left, Term right);
  std::strong_ordering compareLists(std::span<const Term> left, std::span<const Term> right);
  std::strong_ordering compareForms(int left, int right);
  const std::vector<Term>& sortedSummands(Term sum, simt::Opcode combiner);

  Terms& terms_;
  std::unordered_map<uint64_t, std::strong_ordering> forms_;
  std::unordered_map<Term, std::vector<Term>> summands_;
};

} // namespace tilescope::lift::symbolic
