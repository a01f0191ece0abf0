#pragma once

#include "core/lift/terms/terms.h"

// Indices as polynomials, so that `(a + 16)[i]` and `a[i + 16]` are the same term.

namespace tilescope::lift::symbolic {

/// (form + constant) / 2^shift, which is the value up to multiples of 2^width. Only the offset of a pointer that was
/// cast to a wider type has a shift.
struct Linear {
  int form = 0;
  int64_t constant = 0;
  int shift = 0;
  bool isExact = true; ///< It is the value itself, read as signed.

  bool isConstant() const { return form == 0 && shift == 0; }
  bool hasValueOf(const Linear& other) const {
    return form == other.form && constant == other.constant && shift == other.shift;
  }
};

Linear linearOf(Terms& terms, Term term);
Term termOf(Terms& terms, ScalarType type, Linear linear);
analysis::Range rangeOf(Terms& terms, const Linear& linear);

// The results are exact if the operands are: these do not wrap.
Linear sum(Terms& terms, Linear left, Linear right);
Linear scaled(Terms& terms, Linear linear, int64_t factor);
Linear product(Terms& terms, const Linear& left, const Linear& right);
inline Linear difference(Terms& terms, const Linear& left, const Linear& right) {
  return sum(terms, left, scaled(terms, right, -1));
}
/// Nothing unless the divisor divides each coefficient and the constant.
std::optional<Linear> quotient(Terms& terms, const Linear& linear, int64_t divisor);
/// For `factor * atom + rest` with the atom in neither: (factor, rest).
std::optional<std::pair<Linear, Linear>> splitBy(Terms& terms, const Linear& linear, Term atom);

/// The number that the term's bits stand for, if it is known not to have wrapped.
std::optional<Linear> exactValueOf(Terms& terms, Term term, bool isUnsigned);
/// What is zero or more just where an ordering comparison, or its negation, holds.
std::optional<Linear> marginOf(Terms& terms, Term condition);
/// The same index up to multiples of 2^32, with its casts and its sums of loaded values multiplied out.
Linear lowBitsOf(Terms& terms, const Linear& linear);
/// Whether the launcher can compute it from the arguments and the grid.
bool isKnownAtLaunch(Terms& terms, const Linear& linear);
/// How many iterations `for (i = 0; i < distance; i += step)` makes.
Term countOf(Terms& terms, ScalarType type, Linear distance, int64_t step);

/// `size / divisor`, for a size that is known to be a multiple of the divisor.
Term exactQuotient(Terms& terms, Term size, int64_t divisor);
inline bool isExactQuotient(const Node& node) { return node.is(simt::Opcode::SDiv) && node.detail != 0; }
/// The same value with `size` for each `divisor * (size / divisor)`.
Linear withoutExactQuotients(Terms& terms, const Linear& linear);
/// `16 * i + 5 < 16 * n` as `16 * i < 16 * n`, where n is an exact quotient: all threads then have the same test.
std::optional<Term> lessInWholeTiles(Terms& terms, simt::Opcode code, Term a, Term b);

/// The result of integer arithmetic or of a cast, if it is a polynomial.
std::optional<Term> applyToIndices(Terms& terms, simt::Opcode code, ScalarType type, Term a, Term b, bool noSignedWrap);

} // namespace tilescope::lift::symbolic
