#include "core/lift/fit/family.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

/// Keeps the first of each `count` runs of `spacing` members, if the others only repeat it.
bool dropRepeats(std::vector<Term>& members, size_t spacing, size_t count) {
  const size_t group = spacing * count;
  for (size_t first = 0; first < members.size(); first += group)
    if (!std::equal(&members[first + spacing], members.data() + first + group, &members[first])) return false;
  for (size_t first = group; first < members.size(); first += group)
    std::copy_n(&members[first], spacing, &members[first / count]);
  members.resize(members.size() / count);
  return true;
}

} // namespace

size_t Family::spacingOf(size_t digit) const {
  size_t spacing = 1;
  for (size_t at = 0; at < digit; ++at) spacing *= digits[at].extent;
  return spacing;
}

void Family::split(size_t digit, int64_t lowExtent) {
  const auto [axis, stride, extent] = digits[digit];
  digits[digit] = {axis, stride * lowExtent, extent / lowExtent};
  digits.insert(digits.begin() + static_cast<ptrdiff_t>(digit), {axis, stride, lowExtent});
}

void Family::narrow() {
  for (size_t digit = 0; digit < digits.size(); ++digit) {
    const size_t spacing = spacingOf(digit);
    const int64_t extent = digits[digit].extent;
    // The first member comes back after `period` steps, and again for `count` periods in all.
    int64_t period = 1;
    while (period < extent && members[period * spacing] != members.front()) ++period;
    int64_t count = 1;
    while (count * period < extent && members[count * period * spacing] == members.front()) ++count;
    if (count == 1 || extent % (period * count) != 0 || !dropRepeats(members, period * spacing, count)) continue;
    split(digit, period);
    digits[digit + 1].stride *= count;
    digits[digit + 1].extent /= count;
  }
  std::erase_if(digits, [](const Digit& digit) { return digit.extent == 1; });
}

} // namespace tilescope::lift::symbolic
