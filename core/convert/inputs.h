#pragma once

#include "core/convert/conversion.h"

namespace tilescope {

/// `NAME.large.json` beside `NAME.cu`.
std::string largeLaunchPathBeside(const std::string& sourcePath);

/// Unless the options name a launch file, gives them those that lie beside the source. An error starts with a path.
tl::expected<void, std::string> useLaunchFilesBeside(const std::string& sourcePath, ConvertOptions& options);

/// The paths of all that a conversion is made from: the source, its headers, its launch file, its project file and
/// their arrays. The places where those two files are looked for are among them even if there is none.
std::vector<std::string> inputsOf(const Conversion& conversion, const ConvertOptions& options);

} // namespace tilescope
