#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tilescope::fuzz {

struct Target {
  /// Reads any bytes, and says whether they were valid. It throws only where a promise of the parser is broken.
  bool (*read)(std::string_view bytes);
  std::vector<std::string> samples; ///< Valid inputs to start from.
};

/// One for each parser that we wrote, by name.
std::map<std::string, Target> targets();

} // namespace tilescope::fuzz
