#pragma once

#include "core/simt/kernel.h"

namespace tilescope::simt {

/// The first broken invariant, if any:
/// - each value is defined once, and used only where it is visible;
/// - each op is well typed, and names a buffer, axis, parameter or function that exists and suits it;
/// - each region ends in its only yield, and exit_unless stands only directly in a loop;
/// - constant and texture memory are never written;
/// - functions are straight-line and pure.
std::optional<std::string> verify(const Kernel& kernel);

struct Fault {
  const Op* op = nullptr; ///< Null for a fault in the declarations.
  std::string message;
};

/// The same, with the op at fault.
std::optional<Fault> findFault(const Kernel& kernel);

} // namespace tilescope::simt
