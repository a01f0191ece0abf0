#include "core/base/nearest.h"

#include <algorithm>

namespace tilescope {
namespace {

/// Case and underscores are the commonest slips, and cost nothing.
std::string folded(std::string_view name) {
  constexpr size_t longestName = 64;
  std::string letters;
  for (const char letter : name.substr(0, longestName))
    if (letter != '_' && letter != '-' && letter != ' ')
      letters += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 32) : letter;
  return letters;
}

/// Insertions, deletions, replacements and swaps of neighbours.
size_t editDistance(const std::string& from, const std::string& to) {
  std::vector costs(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t row = 0; row <= from.size(); ++row)
    for (size_t column = 0; column <= to.size(); ++column) {
      size_t& cost = costs[row][column] = std::max(row, column);
      if (row == 0 || column == 0) continue;
      cost = std::min({costs[row - 1][column] + 1, costs[row][column - 1] + 1,
                       costs[row - 1][column - 1] + static_cast<size_t>(from[row - 1] != to[column - 1])});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1])
        cost = std::min(cost, costs[row - 2][column - 2] + 1);
    }
  return costs.back().back();
}

} // namespace

std::string suggestName(std::string_view name, const std::vector<std::string_view>& known) {
  const std::string given = folded(name);
  size_t best = given.size() / 3 + 2;
  std::string_view nearest;
  for (const std::string_view candidate : known) {
    const std::string other = folded(candidate);
    const size_t common = std::ranges::mismatch(given, other).in1 - given.begin();
    // "gridDim", "shared_mem" and "arguments" start as what they mean does.
    const size_t distance = std::min(editDistance(given, other), common >= 3 ? given.size() / 3 + 1 : best);
    if (distance >= best || distance >= std::max(given.size(), other.size())) continue;
    best = distance;
    nearest = candidate;
  }
  return nearest.empty() ? "" : "; did you mean \"" + std::string(nearest) + "\"?";
}

} // namespace tilescope
