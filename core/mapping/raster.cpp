#include "core/mapping/raster.h"

#include <utility>

namespace tilescope::mapping {

Regions Raster::regions() const {
  Regions found;
  const int width = sheet_.width();
  std::vector<int> above(width, -1); // The region that starts in each column of the last line.
  for (int y = 0; y < sheet_.height(); ++y) {
    const int32_t* const line = &values_[static_cast<size_t>(y) * width];
    for (int x = 0, end = 0; x < width; x = end) {
      while (end < width && line[end] == line[x]) ++end;
      if (line[x] == 0) continue;
      if (above[x] >= 0) {
        auto& [value, region] = found[above[x]];
        if (value == line[x] && region.width == end - x && region.top + region.height == y) {
          ++region.height;
          continue;
        }
      }
      above[x] = static_cast<int>(found.size());
      found.emplace_back(line[x], Rectangle{x, y, end - x, 1});
    }
  }
  return found;
}

std::vector<Rectangle> Raster::borders() const {
  std::vector<Rectangle> edges;
  const int width = sheet_.width(), height = sheet_.height();
  const std::vector<int32_t> outside(width);
  const auto lineAt = [&](int y) {
    return y < 0 || y >= height ? outside.data() : &values_[static_cast<size_t>(y) * width];
  };
  std::vector<int> downwards(width + 1); // How long an edge has run so far, on the left of each column.
  for (int y = 0; y <= height; ++y) {
    const int32_t *const above = lineAt(y - 1), *const line = lineAt(y);
    for (int x = 0, across = 0; x <= width; ++x) {
      const int32_t here = x < width ? line[x] : 0;
      if (x < width && above[x] != here)
        ++across;
      else if (across > 0)
        edges.push_back({x - across, y, std::exchange(across, 0), 0});
      if ((x > 0 ? line[x - 1] : 0) != here)
        ++downwards[x];
      else if (downwards[x] > 0)
        edges.push_back({x, y - downwards[x], 0, std::exchange(downwards[x], 0)});
    }
  }
  return edges;
}

} // namespace tilescope::mapping
