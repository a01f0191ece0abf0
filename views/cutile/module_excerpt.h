#pragma once

#include "core/base/python_functions.h"

#include <string>

namespace tilescope {
struct Conversion;
struct KernelResult;
} // namespace tilescope

namespace tilescope::views {

/// One kernel's part of a module, with the device functions that it calls.
struct ModuleExcerpt {
  std::string text;
  std::vector<std::vector<int>> sourceLines;
  LineSpan own; ///< The kernel's part, within `text`.
};

ModuleExcerpt excerptOf(const Conversion& conversion, const KernelResult& kernel);

} // namespace tilescope::views
