#pragma once

#include "core/sim/launch/contents.h"
#include "core/sim/launch/launch.h"

#include <array>
#include <map>
#include <optional>
#include <unordered_map>

namespace tilescope::sim {

/// An array whose elements are made when they are first touched, so that its size costs nothing.
struct LazyArray {
  Contents contents;
  std::optional<int64_t> bytes; ///< Missing if it is as large as the kernel needs.
};

/// A launch of any size.
struct LazyLaunch {
  Launch launch;
  std::map<int, LazyArray> arrays; ///< By parameter. The launch holds the other arrays.
  bool hasOpenSharedBytes = false; ///< The launch then has the most that a block can get.
};

/// The parts of a lazy array that a run has touched.
class Pages {
public:
  explicit Pages(const LazyArray& array) : array_(array) {}

  int64_t bytes() const { return array_.bytes.value_or(int64_t{1} << 40); }
  /// An element that is aligned to its size lies within one page.
  uint8_t* at(int64_t offset);

private:
  static constexpr int64_t pageBytes = 64;

  const LazyArray& array_;
  std::unordered_map<int64_t, std::array<uint8_t, pageBytes>> pages_;
  int64_t lastNumber_ = -1;
  uint8_t* last_ = nullptr;
};

} // namespace tilescope::sim
