#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tilescope::frontend {

/// The value of an `#if`'s condition, where the macros that are known to be defined or undefined settle it by
/// themselves. `defined(_WIN32) && TILE > 8` is false whatever TILE is.
std::optional<bool> settledValue(std::string_view condition, const std::map<std::string, bool>& isDefined);

} // namespace tilescope::frontend
