#pragma once

#include "core/base/source.h"

#include <cstdint>
#include <string_view>

namespace tilescope::advisor {

/// What the source says of a kernel that its IR has lost.
struct SourceFacts {
  std::string_view text; ///< The user's own file.
  /// The extents of each static shared array, outermost first, in the order of the kernel's buffers.
  std::vector<std::vector<int64_t>> sharedShapes;

  /// Empty unless the range lies in the user's own file.
  std::string_view textOf(const SourceRange& range) const;
};

} // namespace tilescope::advisor
