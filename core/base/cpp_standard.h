#pragma once

#include <string>
#include <vector>

namespace tilescope {

/// The value of `__cplusplus` in a CUDA file with these -D options: that of C++17, as with nvcc, unless the user
/// defines the macro or the project's build names a standard. The front end and the GPU runner both follow it.
std::string cppStandardOf(const std::vector<std::string>& defines);

} // namespace tilescope
