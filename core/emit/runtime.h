#pragma once

#include <set>
#include <string>
#include <vector>

namespace tilescope::emit {

// The Python helpers of resources/launcher/runtime.py.

std::set<std::string> runtimeHelpers();
/// The names that its imports bind.
std::set<std::string> runtimeImports();
bool runtimeMentions(const std::string& name);

struct RuntimePart {
  std::vector<std::string> imports; ///< From the standard library.
  std::vector<std::string> definitions;
};

/// What code that mentions these names needs, in the order of the file.
RuntimePart runtimeFor(std::set<std::string> mentioned);

} // namespace tilescope::emit
