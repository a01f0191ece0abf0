#include "core/base/platform.h"

#include <array>

namespace tilescope {

std::string_view platformName(Platform platform) {
  constexpr std::array<std::string_view, 3> names{"cuda", "opencl", "metal"};
  return names.at(static_cast<size_t>(platform));
}

std::string_view platformTitle(Platform platform) {
  constexpr std::array<std::string_view, 3> titles{"CUDA", "OpenCL", "Metal"};
  return titles.at(static_cast<size_t>(platform));
}

std::optional<Platform> platformNamed(std::string_view name) {
  for (const Platform platform : {Platform::Cuda, Platform::OpenCl, Platform::Metal})
    if (name == platformName(platform)) return platform;
  return std::nullopt;
}

} // namespace tilescope
