#include "tests/passes/expectations.h"

#include <algorithm>
#include <fmt/core.h>
#include <regex>
#include <sstream>

namespace tilescope::test {
namespace {

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::regex patternOf(const std::string& text) {
  static const std::regex special(R"([\\^$.|?*+()\[\]{}])"), hole(R"(\{\{(.*?)\}\})");
  std::string pattern;
  std::string rest = text;
  for (std::smatch match; std::regex_search(rest, match, hole); rest = match.suffix())
    pattern += std::regex_replace(match.prefix().str(), special, R"(\$&)") + "(?:" + match[1].str() + ")";
  return std::regex(pattern + std::regex_replace(rest, special, R"(\$&)"));
}

} // namespace

std::vector<Directive> directivesIn(const std::string& file) {
  static const std::regex comment(R"(// ([a-z]+): *(.*\S))");
  std::vector<Directive> directives;
  int number = 0;
  for (const std::string& line : linesOf(file)) {
    ++number;
    if (std::smatch match; std::regex_search(line, match, comment)) directives.push_back({number, match[1], match[2]});
  }
  return directives;
}

std::optional<std::string> firstMismatch(const std::vector<Directive>& directives, const std::string& output) {
  const std::vector<std::string> lines = linesOf(output);
  auto position = lines.begin();
  const auto find = [&](const Directive& directive, auto end) {
    const std::regex pattern = patternOf(directive.text);
    return std::find_if(position, end, [&](const std::string& line) { return std::regex_search(line, pattern); });
  };
  std::vector<Directive> forbidden;
  const auto forbiddenBefore = [&](auto end) -> std::optional<std::string> {
    for (const Directive& directive : forbidden)
      if (const auto found = find(directive, end); found != end)
        return fmt::format("line {} forbids `{}`, which is in `{}`", directive.line, directive.text, *found);
    return std::nullopt;
  };
  for (const Directive& directive : directives) {
    if (directive.word == "not") forbidden.push_back(directive);
    if (directive.word != "check" && directive.word != "next") continue;
    const auto found = find(directive, lines.end());
    if (found == lines.end() || (directive.word == "next" && found != position))
      return fmt::format("line {} expects `{}` {} line {} of the output", directive.line, directive.text,
                         directive.word == "next" ? "on" : "on or after", position - lines.begin() + 1);
    if (auto mismatch = forbiddenBefore(found)) return mismatch;
    forbidden.clear();
    position = found + 1;
  }
  return forbiddenBefore(lines.end());
}

} // namespace tilescope::test
