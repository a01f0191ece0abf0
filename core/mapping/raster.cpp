#include "core/mapping/raster.h"

#include <utility>

namespace tilescope::mapping {

int32_t Raster::valueAt(int x, int y) const {
  return x < 0 || y < 0 || x >= sheet_.width() || y >= sheet_.height() ? 0 : values_[y * sheet_.width() + x];
}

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
  for (int y = 0; y <= sheet_.height(); ++y)
    for (int x = 0, run = 0; x <= sheet_.width(); ++x)
      if (valueAt(x, y - 1) != valueAt(x, y))
        ++run;
      else if (run > 0)
        edges.push_back({x - run, y, std::exchange(run, 0), 0});
  for (int x = 0; x <= sheet_.width(); ++x)
    for (int y = 0, run = 0; y <= sheet_.height(); ++y)
      if (valueAt(x - 1, y) != valueAt(x, y))
        ++run;
      else if (run > 0)
        edges.push_back({x, y - run, 0, std::exchange(run, 0)});
  return edges;
}

} // namespace tilescope::mapping
