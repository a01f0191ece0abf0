#include "core/mapping/mapping.h"

#include <algorithm>

namespace tilescope::mapping {

int64_t Array::cellOf(int64_t element) const {
  if (element >= elements) return -1;
  if (shownRows.empty()) return element;
  const auto row = std::ranges::lower_bound(shownRows, element / columns);
  if (row == shownRows.end() || *row != element / columns) return -1;
  return (row - shownRows.begin()) * columns + element % columns;
}

int64_t Array::elementAt(int64_t cell) const {
  return shownRows.empty() ? cell : shownRows[cell / columns] * columns + cell % columns;
}

std::span<const Access> Mapping::accessesOf(int block) const {
  return {accesses.data() + blocks[block].firstAccess, accesses.data() + blocks[block].endAccess};
}

int Mapping::blockOf(uint32_t access) const {
  return std::ranges::upper_bound(blocks, access, {}, &Block::endAccess) - blocks.begin();
}

void addLines(std::vector<int>& lines, const std::vector<int>& more) {
  for (const int line : more)
    if (const auto place = std::ranges::lower_bound(lines, line); place == lines.end() || *place != line)
      lines.insert(place, line);
}

} // namespace tilescope::mapping
