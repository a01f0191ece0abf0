#include "core/frontend/worker/prelude.h"

#include <algorithm>

namespace tilescope::frontend {

std::span<const PreludeFile> preludeFiles() {
  static constexpr PreludeFile files[] = {
#include "prelude_files.inc"
  };
  return files;
}

bool isStandardHeader(std::string_view header) {
  static constexpr std::string_view headers[] = {"algorithm",
                                                 "cfloat",
                                                 "chrono",
                                                 "climits",
                                                 "cmath",
                                                 "cooperative_groups.h",
                                                 "cooperative_groups/reduce.h",
                                                 "cstddef",
                                                 "cstdint",
                                                 "cstdio",
                                                 "cstdlib",
                                                 "cstring",
                                                 "ctime",
                                                 "cuda.h",
                                                 "cuda_profiler_api.h",
                                                 "cuda_runtime.h",
                                                 "cuda_runtime_api.h",
                                                 "device_functions.h",
                                                 "device_launch_parameters.h",
                                                 "float.h",
                                                 "fstream",
                                                 "inttypes.h",
                                                 "iomanip",
                                                 "iostream",
                                                 "limits",
                                                 "limits.h",
                                                 "map",
                                                 "math.h",
                                                 "memory",
                                                 "random",
                                                 "sstream",
                                                 "stdbool.h",
                                                 "stddef.h",
                                                 "stdexcept",
                                                 "stdint.h",
                                                 "stdio.h",
                                                 "stdlib.h",
                                                 "string",
                                                 "string.h",
                                                 "sys/time.h",
                                                 "time.h",
                                                 "type_traits",
                                                 "unistd.h",
                                                 "utility",
                                                 "vector",
                                                 "vector_functions.h",
                                                 "vector_types.h"};
  return std::ranges::find(headers, header) != std::end(headers) || header.starts_with("simd/") ||
         (header.starts_with("metal_") && header.find('.') == std::string_view::npos);
}

} // namespace tilescope::frontend
