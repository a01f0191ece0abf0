#include "core/lift/rebuild/distinct_rows.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"
#include "core/lift/terms/sums.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using enum ScalarType;

struct Dimension {
  Term axis;
  Term stride;
  int64_t extent;
};

/// The shortest stride first. Nothing unless the index is affine, with strides that the launcher knows.
std::optional<std::vector<Dimension>> dimensionsOf(Terms& terms, Linear index) {
  std::vector<Dimension> dimensions;
  for (const simt::ValueId atom : terms.form(index.form).polynomial.atoms()) {
    if (!terms.has(atom, content::axes)) continue;
    const auto parts = terms[atom].kind == Kind::Variable ? splitBy(terms, index, atom) : std::nullopt;
    if (!parts || !isKnownAtLaunch(terms, parts->first)) return std::nullopt;
    dimensions.push_back({static_cast<Term>(atom), termOf(terms, I64, {parts->first.form, parts->first.constant}),
                          static_cast<int64_t>(terms.rangeOf(atom).high) + 1});
  }
  TermOrder order(terms);
  std::ranges::sort(dimensions,
                    [&](const Dimension& a, const Dimension& b) { return order.compare(a.stride, b.stride) < 0; });
  return dimensions;
}

/// The `n` of a guard `position < n` whose position is not negative.
std::optional<Linear> sizeUnder(Terms& terms, Term guard) {
  const Node test = terms[guard];
  if (!test.is(simt::Opcode::SLt) && !test.is(simt::Opcode::ULt)) return std::nullopt;
  const auto size = exactValueOf(terms, test.operands[1], false);
  return size && isKnownAtLaunch(terms, *size) && exactValueOf(terms, test.operands[0], true) ? size : std::nullopt;
}

/// How many columns the guard `first + column < n` leaves at most. The guard of a vector
/// tests only its first element.
std::optional<Linear> columnsUnder(Terms& terms, Term guard, std::span<const Dimension> columns) {
  const auto bound = sizeUnder(terms, guard);
  if (!bound) return std::nullopt;
  Linear first = linearOf(terms, terms[guard].operands[0]);
  int64_t width = 1;
  bool isGuarded = false;
  for (const Dimension& column : columns) {
    const auto parts = splitBy(terms, first, column.axis);
    if (!parts || !terms.isConstant(column.stride)) return std::nullopt;
    if (parts->first.hasValueOf(linearOf(terms, column.stride)))
      isGuarded = true;
    else if (!isGuarded && parts->first.hasValueOf({}) && terms[column.stride].number == width)
      width *= column.extent;
    else
      return std::nullopt;
    first = parts->second;
  }
  if (!isGuarded) return std::nullopt;
  return width == 1 ? *bound : scaled(terms, linearOf(terms, countOf(terms, I64, *bound, width)), width);
}

} // namespace

std::optional<std::vector<RowCondition>> conditionsForDistinctRows(Terms& terms, const Effect& store) {
  const auto index = quotient(terms, linearOf(terms, store.address), byteSize(terms.typeOf(store.value)));
  const auto dimensions = index ? dimensionsOf(terms, *index) : std::nullopt;
  if (!dimensions) return std::nullopt;
  std::vector<RowCondition> conditions;
  Linear span{.constant = 1};
  bool isDense = true;
  for (auto dimension = dimensions->begin(); dimension != dimensions->end(); ++dimension) {
    const Linear stride = linearOf(terms, dimension->stride);
    if (!rangeOf(terms, difference(terms, stride, span)).isNonNegative()) {
      RowCondition condition{termOf(terms, I64, span), none, dimension->stride};
      const std::span<const Dimension> columns(dimensions->begin(), dimension);
      bool isGuarded = false;
      for (const Term guard : conjunctsOf(terms, store.mask)) {
        isGuarded |=
            std::ranges::any_of(columns, [&](const Dimension& column) { return mentions(terms, guard, column.axis); });
        if (const auto most = columnsUnder(terms, guard, columns))
          condition.columns = termOf(terms, I64, *most);
        else if (const auto size = sizeUnder(terms, guard))
          condition.sizes.push_back(termOf(terms, I64, *size));
      }
      if (stride.isConstant()) return std::nullopt;
      condition.isNeeded = store.hasThreadsByRows && isDense && (!isGuarded || condition.columns != none);
      if (condition.columns != condition.stride) conditions.push_back(condition);
      span = stride;
    }
    isDense = isDense && stride.hasValueOf(span);
    span = sum(terms, span, scaled(terms, stride, dimension->extent - 1));
  }
  return conditions;
}

} // namespace tilescope::lift::symbolic
