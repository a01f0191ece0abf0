#include "core/comparison/line_diff.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tilescope::comparison {
namespace {

/// Beyond this many pairs of lines, all that lies between the first and the last change counts as replaced.
constexpr size_t mostPairs = 16'000'000;

std::vector<DiffLine> wholeDiff(const Excerpt& before, const Excerpt& after) {
  const auto &old = before.lines, &now = after.lines;
  const size_t head = std::ranges::mismatch(old, now).in1 - old.begin();
  const size_t tail =
      std::mismatch(old.rbegin(), old.rend() - head, now.rbegin(), now.rend() - head).first - old.rbegin();
  const size_t rows = old.size() - head - tail, columns = now.size() - head - tail;
  // The length of the longest common subsequence from each pair of lines on.
  const bool isAffordable = rows * columns <= mostPairs;
  std::vector<uint16_t> table(isAffordable ? (rows + 1) * (columns + 1) : 0);
  const auto common = [&](size_t row, size_t column) { return isAffordable ? table[row * (columns + 1) + column] : 0; };
  for (size_t row = rows; isAffordable && row-- > 0;)
    for (size_t column = columns; column-- > 0;)
      table[row * (columns + 1) + column] = old[head + row] == now[head + column]
                                                ? common(row + 1, column + 1) + 1
                                                : std::max(common(row + 1, column), common(row, column + 1));

  std::vector<DiffLine> diff;
  size_t row = 0, column = 0;
  const auto add = [&](bool takesOld, bool takesNew) {
    diff.push_back({takesOld ? before.firstLine + static_cast<int>(row) : 0,
                    takesNew ? after.firstLine + static_cast<int>(column) : 0, takesOld ? old[row] : now[column]});
    row += size_t{takesOld};
    column += size_t{takesNew};
  };
  while (row < head) add(true, true);
  while (row < head + rows || column < head + columns) {
    const bool hasOld = row < head + rows, hasBoth = hasOld && column < head + columns;
    if (hasBoth && old[row] == now[column]) {
      add(true, true);
      continue;
    }
    const bool removes =
        hasBoth ? common(row - head + 1, column - head) >= common(row - head, column - head + 1) : hasOld;
    add(removes, !removes);
  }
  while (row < old.size()) add(true, true);
  return diff;
}

} // namespace

Excerpt excerptOf(std::string_view text, int first, int last) {
  Excerpt excerpt{.firstLine = first};
  for (int line = 1; line <= last && !text.empty(); ++line) {
    const size_t end = std::min(text.find('\n'), text.size());
    if (line >= first) excerpt.lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return excerpt;
}

std::vector<DiffLine> diffLines(const Excerpt& before, const Excerpt& after, int context) {
  const std::vector<DiffLine> whole = wholeDiff(before, after);
  const auto isChanged = [](const DiffLine& line) { return line.isAdded() || line.isRemoved(); };
  std::vector<DiffLine> diff;
  bool hasSkipped = false;
  for (std::ptrdiff_t at = 0; at < std::ssize(whole); ++at) {
    const bool isShown = std::any_of(whole.begin() + std::max<std::ptrdiff_t>(at - context, 0),
                                     whole.begin() + std::min(at + context + 1, std::ssize(whole)), isChanged);
    if (isShown && hasSkipped && !diff.empty()) diff.emplace_back();
    if (isShown) diff.push_back(whole[at]);
    hasSkipped = !isShown;
  }
  return diff;
}

} // namespace tilescope::comparison
