#pragma once

#include <string>
#include <vector>

namespace tilescope {

/// What a compiler's -D, -U and -include say. They apply in this order.
struct MacroOptions {
  std::vector<std::string> defines; ///< "NAME" or "NAME=VALUE"
  std::vector<std::string> undefines;
  std::vector<std::string> forcedIncludes;
};

} // namespace tilescope
