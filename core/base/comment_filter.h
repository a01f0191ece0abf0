#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilescope {

/// The lines of a C comment without its marks, its rulers and the code in it. Nothing if it is a licence.
std::vector<std::string> proseIn(std::string_view comment);

} // namespace tilescope
