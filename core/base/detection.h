#pragma once

#include "core/base/platform.h"

#include <string>

namespace tilescope {

/// The language of a source, from its words outside comments and strings. The extension only breaks a tie.
Platform detectPlatform(std::string_view code, std::string_view path);

/// Of a host program with no kernel of its own: the OpenCL or Metal code in its strings, with all else made blank.
std::optional<std::string> embeddedCode(std::string_view text, std::string_view path);

/// ".cu" for "dir/A.CU"; empty if there is none.
std::string lowerExtension(std::string_view path);
/// The platform whose files have this path's extension.
std::optional<Platform> platformOfExtension(std::string_view path);

} // namespace tilescope
