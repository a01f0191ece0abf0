#pragma once

#include "core/build_scripts/words.h"

#include <map>

namespace tilescope::build_scripts::cmake {

struct Argument {
  std::string text;
  bool isQuoted = false;
};

struct Command {
  std::string name; ///< In lower case.
  std::vector<Argument> arguments;
};

using Variables = std::map<std::string, std::string>;

std::vector<Command> parse(std::string_view text);
/// Puts in the variables' values, and splits the arguments that are not quoted into their lists.
std::vector<Argument> expand(const std::vector<Argument>& arguments, const Variables& variables, Budget& budget);
/// Empty if it is not set.
std::string valueOf(const Variables& variables, const std::string& name);

} // namespace tilescope::build_scripts::cmake
