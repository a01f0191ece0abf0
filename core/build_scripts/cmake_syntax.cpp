#include "core/build_scripts/cmake_syntax.h"

#include "core/base/letter_case.h"

#include <algorithm>
#include <cctype>
#include <optional>

namespace tilescope::build_scripts::cmake {
namespace {

constexpr size_t none = std::string_view::npos;

/// Takes `[==[ ... ]==]` from the front.
std::optional<std::string_view> takeBracketed(std::string_view& text) {
  const size_t open = text.find_first_not_of('=', 1);
  if (!text.starts_with('[') || open == none || text[open] != '[') return std::nullopt;
  const std::string closing = ']' + std::string(open - 1, '=') + ']';
  const std::string_view inside = text.substr(open + 1, text.find(closing, open) - open - 1);
  text.remove_prefix(std::min(inside.size() + 2 * closing.size(), text.size()));
  return inside;
}

/// Quotes within an unquoted argument, as in -DNAME="a b", stay part of it.
Argument takeArgument(std::string_view& text) {
  if (const auto inside = takeBracketed(text))
    return {replaced(replaced(std::string(*inside), "\\", "\\\\"), "$", "\\$"), true};
  const bool isQuoted = text.front() == '"';
  bool isInQuotes = false;
  size_t end = 0;
  for (; end < text.size(); ++end) {
    if (!isInQuotes && end > 0 && (isQuoted || std::string_view(" \t\n()#").find(text[end]) != none)) break;
    isInQuotes ^= text[end] == '"';
    if (text[end] == '\\') ++end;
  }
  const std::string_view whole = text.substr(0, end);
  text.remove_prefix(whole.size());
  return {std::string(isQuoted ? whole.substr(1, whole.size() - 2) : whole), isQuoted};
}

std::string expandText(std::string_view text, const Variables& variables, Budget& budget) {
  std::string result;
  struct Open {
    size_t begin;
    bool isEnvironment;
  };
  std::vector<Open> open;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("${") || rest.starts_with("$ENV{") || rest.starts_with("$CACHE{")) {
      open.push_back({result.size(), rest[1] == 'E'});
      at = text.find('{', at);
    } else if (rest[0] == '}' && !open.empty()) {
      const std::string value = open.back().isEnvironment ? "" : valueOf(variables, result.substr(open.back().begin));
      budget.charge(value.size());
      result.resize(open.back().begin);
      open.pop_back();
      // As in -DN=${N}, whose variable comes from the user or from a command that is not followed.
      result += value.empty() && (result.ends_with('=') || result.ends_with("-I")) ? std::string{unknownMark} : value;
    } else if (rest[0] == '\\' && rest.size() > 1) {
      if (text[++at] != '\n') result += text[at] == 'n' ? '\n' : text[at];
    } else {
      result += rest[0];
    }
  }
  return result;
}

} // namespace

std::vector<Command> parse(std::string_view text) {
  std::vector<Command> commands;
  std::string name;
  int depth = 0;
  while (!text.empty()) {
    const char letter = text.front();
    if (std::string_view(" \t\n#()").find(letter) == none) {
      Argument argument = takeArgument(text);
      if (depth > 0)
        commands.back().arguments.push_back(std::move(argument));
      else
        name = std::move(argument.text);
      continue;
    }
    text.remove_prefix(1);
    if (letter == '#' && !takeBracketed(text)) text.remove_prefix(std::min(text.find('\n'), text.size()));
    if (letter == ')' && depth > 1) commands.back().arguments.push_back({")"});
    if (letter == ')' && depth > 0) --depth;
    if (letter != '(') continue;
    if (depth++ > 0) {
      commands.back().arguments.push_back({"("});
    } else {
      commands.push_back({inLowerCase(name)});
    }
  }
  return commands;
}

std::vector<Argument> expand(const std::vector<Argument>& arguments, const Variables& variables, Budget& budget) {
  std::vector<Argument> expanded;
  for (const Argument& argument : arguments) {
    const std::string text = expandText(argument.text, variables, budget);
    for (std::string& item : argument.isQuoted ? Words{text} : splitAt(text, ";"))
      expanded.push_back({std::move(item), argument.isQuoted});
  }
  return expanded;
}

std::string valueOf(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

} // namespace tilescope::build_scripts::cmake
