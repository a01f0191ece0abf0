#include "core/base/cpp_standard.h"

#include <string_view>

namespace tilescope {

std::string cppStandardOf(const std::vector<std::string>& defines) {
  std::string standard = "201703L";
  for (const std::string_view start : {"__TILESCOPE_STANDARD__=", "__cplusplus="})
    for (const std::string& define : defines)
      if (define.starts_with(start)) standard = define.substr(start.size());
  return standard;
}

} // namespace tilescope
