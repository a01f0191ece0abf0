#pragma once

#include <string>

namespace tilescope {

/// An argument of a kernel template. One such as `Traits<4, float>` counts as the name `Traits` and then its own.
struct NamedArgument {
  std::string name;  ///< Of its parameter, and maybe empty.
  std::string value; ///< As Clang prints it: "16", "true", "c10::Half", "&silu".
};

} // namespace tilescope
