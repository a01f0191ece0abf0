#pragma once

#include "core/base/launch_expr.h"

namespace tilescope {

/// What the source kernel does with a pointer, as far as its launcher must know.
struct PointerUse {
  bool mayGoBackwards = false; ///< An index may be negative, and so reach what lies before the array.
  bool isOptional = false;     ///< Other arguments can turn every access off, so it may be null without being tested.

  bool operator==(const PointerUse&) const = default;
};

/// What a launcher does when the arrays behind two pointer parameters overlap, and the kernel writes the second.
struct Aliasing {
  enum class Remedy {
    Refuse,
    Copy, ///< The kernel gets a copy of the first.
    None  ///< The order of the accesses to the two cannot matter.
  };

  int first = 0;
  int second = 0;
  Remedy ifSame = Remedy::Refuse;    ///< Where both start at one address.
  Remedy ifShifted = Remedy::Refuse; ///< Where they do not.
  /// Thread i reads element i of the first and writes element i of the second, so a shift within those is a race.
  bool isElementwise = false;
  std::vector<LaunchCondition> conditions; ///< Unless they hold, `ifSame` is Refuse.

  bool operator==(const Aliasing&) const = default;
};

} // namespace tilescope
