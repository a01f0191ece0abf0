#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace tilescope::output {

/// Whether the path leads to a pipe, a terminal or the like, or names an open descriptor as /dev/stdout does. Such an
/// output is written to, and never replaced.
bool isStream(const std::string& path);
/// Errors start with the path.
tl::expected<void, std::string> writeToStream(const std::string& path, std::string_view contents);

} // namespace tilescope::output
