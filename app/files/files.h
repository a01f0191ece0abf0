#pragma once

#include "core/base/diagnostic.h"

#include <tl/expected.hpp>

namespace tilescope::files {

// An error is a sentence that leaves the path to the caller.

/// "-" is standard input.
tl::expected<std::string, std::string> readText(const std::string& path);
/// E105 or E100, for an error of readText.
Diagnostic readingFault(const std::string& error);

bool isFolder(const std::string& path);
/// Whether the name is that of a CUDA, HIP, OpenCL, Metal, C or C++ source or header.
bool hasSourceExtension(const std::string& path);
/// Whether there is such a file or a notebook at the path.
bool isSourceFile(const std::string& path);

} // namespace tilescope::files
