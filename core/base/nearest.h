#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilescope {

/// `; did you mean "grid"?` if one of the known names is near enough to be meant, or else nothing.
std::string suggestName(std::string_view name, const std::vector<std::string_view>& known);

} // namespace tilescope
