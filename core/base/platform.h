#pragma once

#include <optional>
#include <string_view>

namespace tilescope {

/// The language that a source is written in.
enum class Platform { Cuda, OpenCl, Metal };

/// "cuda", "opencl" or "metal", as in `--platform` and JSON.
std::string_view platformName(Platform platform);
/// "CUDA", "OpenCL" or "Metal", as in a sentence.
std::string_view platformTitle(Platform platform);
std::optional<Platform> platformNamed(std::string_view name);

} // namespace tilescope
