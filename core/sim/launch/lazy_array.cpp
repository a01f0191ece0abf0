#include "core/sim/launch/lazy_array.h"

namespace tilescope::sim {

uint8_t* Pages::at(int64_t offset) {
  const int64_t number = offset / pageBytes;
  if (number != lastNumber_) {
    const auto [page, isNew] = pages_.try_emplace(number);
    lastNumber_ = number;
    last_ = page->second.data();
    if (isNew) fillContents(page->second, array_.contents, number * pageBytes);
  }
  return last_ + offset % pageBytes;
}

} // namespace tilescope::sim
