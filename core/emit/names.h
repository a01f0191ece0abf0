#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace tilescope::emit {

/// The names of one Python scope. It starts with the keywords and the names that emitted code relies on reserved.
class Names {
public:
  Names();

  void reserve(const std::string& name) { reserved_.insert(name); }
  void reserveBuiltins();
  /// For the module's scope, where a name would hide a builtin or an import from the runtime's helpers.
  void reserveWhatHelpersUse();

  /// A legal name that is not yet taken: `wanted`, or `wanted_` if that is reserved, or else `wanted_2`.
  std::string claim(std::string_view wanted);
  bool isFree(const std::string& name) const { return !reserved_.contains(name) && !claimed_.contains(name); }

private:
  std::set<std::string> reserved_;
  std::set<std::string> claimed_;
  std::map<std::string, int> lastNumbers_;
};

} // namespace tilescope::emit
