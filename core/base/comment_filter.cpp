#include "core/base/comment_filter.h"

#include "core/base/letter_case.h"
#include "core/base/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace tilescope {
namespace {

bool isLicence(std::string_view comment) {
  const std::string lower = inLowerCase(std::string(comment));
  constexpr std::array marks{
      "copyright",      "spdx-",       "all rights reserved",   "licensed under", "permission is hereby",
      "public license", "mit license", "redistribution and use"};
  return std::ranges::any_of(marks, [&](const char* mark) { return lower.find(mark) != std::string::npos; });
}

std::string_view withoutSpaces(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

/// Without the marks of a comment, and without the rulers of "---- Phase 1 ----".
std::string_view trimmed(std::string_view line) {
  line = withoutSpaces(line);
  if (line.ends_with("*/")) line = line.substr(0, line.find_last_not_of("*/") + 1);
  if (line.starts_with('/') || line.starts_with('*')) {
    line.remove_prefix(std::min(line.find_first_not_of("/*"), line.size()));
    if (line.starts_with('!')) line.remove_prefix(1);
    if (line.starts_with("< ")) line.remove_prefix(1);
  }
  line = withoutSpaces(line);
  constexpr std::string_view rulers = "-=#~_+*/ ";
  constexpr size_t shortest = 4; // With the space after it.
  if (const size_t first = line.find_first_not_of(rulers); first >= shortest)
    line.remove_prefix(std::min(first, line.size()));
  if (const size_t end = line.find_last_not_of(rulers) + 1; line.size() - end >= shortest) line = line.substr(0, end);
  return line;
}

bool isForTool(std::string_view line) {
  return line.starts_with("clang-format o") || line.starts_with("NOLINT") || line.starts_with("namespace");
}

/// Prose may end with a semicolon too, but it has runs of plain words, and code has signs.
bool isCode(std::string_view line) {
  const std::vector<Token> tokens = withoutComments(tokensOf(line));
  if (tokens.empty()) return false;
  constexpr std::array directives{"include", "define", "undef", "pragma", "if", "ifdef", "ifndef", "else", "endif"};
  if (tokens.size() > 1 && tokens[0].is("#"))
    return std::ranges::any_of(directives, [&](const char* word) { return tokens[1].is(word); });
  const Token &first = tokens.front(), &last = tokens.back();
  const bool isHead = tokens.size() > 1 && tokens[1].is("(") && (last.is(")") || last.is("{")) &&
                      (first.is("if") || first.is("for") || first.is("while") || first.is("switch"));
  if (isHead || first.is("}")) return true;
  if (!last.is(";") && !last.is("{") && !(last.is("}") && line.find(';') != std::string_view::npos)) return false;
  constexpr std::array specifiers{"const", "constexpr", "static", "unsigned", "long", "volatile", "extern", "inline"};
  int run = 0, longestRun = 0;
  for (const Token& token : tokens) {
    if (token.text.starts_with("__") || std::ranges::count(specifiers, token.text) > 0) continue;
    run = token.kind == Token::Kind::Word ? run + 1 : 0;
    longestRun = std::max(longestRun, run);
  }
  return longestRun <= 2;
}

int openBrackets(std::string_view line) {
  return static_cast<int>(std::ranges::count(line, '(') - std::ranges::count(line, ')'));
}

} // namespace

std::vector<std::string> proseIn(std::string_view comment) {
  std::vector<std::string> lines;
  if (isLicence(comment)) return lines;
  while (!comment.empty()) {
    const size_t end = std::min(comment.find('\n'), comment.size());
    std::string line(trimmed(comment.substr(0, end)));
    comment.remove_prefix(std::min(end + 1, comment.size()));
    std::ranges::replace(line, '\t', ' ');
    if (line.empty() || isForTool(line)) continue;
    // "This is the same as", a statement, and then "but faster".
    const std::string_view next = trimmed(comment.substr(0, comment.find('\n')));
    const bool isQuoted = !lines.empty() && std::islower(static_cast<unsigned char>(lines.back().back())) != 0 &&
                          !next.empty() && std::islower(static_cast<unsigned char>(next[0])) != 0 && !isCode(next);
    if (isQuoted || !isCode(line)) {
      lines.push_back(std::move(line));
      continue;
    }
    // It may be the end of a statement that takes several lines.
    const auto goesOn = [](const std::string& start) { return start.find_last_of("=+-&|(") == start.size() - 1; };
    for (int open = openBrackets(line); !lines.empty() && (open < 0 || goesOn(lines.back())); lines.pop_back())
      open += openBrackets(lines.back());
  }
  return lines;
}

} // namespace tilescope
