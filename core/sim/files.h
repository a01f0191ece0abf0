#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace tilescope::sim {

// Errors start with the path.

/// Refuses what is not a regular file, since a pipe or a device may never end.
tl::expected<std::string, std::string> readFile(const std::string& path);
/// A failed write leaves an older file whole.
tl::expected<void, std::string> replaceFile(const std::string& path, std::string_view contents);
tl::expected<void, std::string> makeFolder(const std::string& path);

} // namespace tilescope::sim
