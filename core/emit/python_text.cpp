#include "core/emit/python_text.h"

#include "core/base/tokens.h"
#include "core/base/utf8.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/format.h>

namespace tilescope::emit {
namespace {

bool isVisible(char32_t code) {
  if (code < 0xA0) return code >= 0x20 && code < 0x7F;
  const bool steersText = code == 0x61C || (code >= 0x200B && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
                          (code >= 0x2060 && code <= 0x206F) || code == 0xFEFF;
  return !steersText && code != replacementCharacter;
}

std::string spelled(Character character) {
  if (isVisible(character.code)) return std::string(character.bytes);
  return character.code == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<uint32_t>(character.code));
}

std::string spelledInString(Character character) {
  return (character.code == '"' || character.code == '\\' ? "\\" : "") + spelled(character);
}

bool isDigit(char32_t code) { return code >= '0' && code <= '9'; }
bool isWordCharacter(char32_t code) {
  return isDigit(code) || code == '_' || (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
}

} // namespace

std::string commentText(std::string_view text) {
  std::string result;
  while (!text.empty()) result += spelled(takeCharacter(text));
  return result;
}

std::string withoutDirectives(std::string_view line) {
  std::string result(line);
  // Tools look at the start of a comment, and after each further `#` in it.
  for (size_t at = 0; at < result.size(); at = std::min(result.find('#', at), result.size()) + 1) {
    at = std::min(result.find_first_not_of("# ", at), result.size());
    size_t end = at;
    std::string word;
    for (; end < result.size() && isWordCharacter(result[end]); ++end)
      word += static_cast<char>(std::tolower(result[end]));
    constexpr std::array tools{"type", "fmt",   "ruff",    "flake8", "pylint", "mypy",
                               "yapf", "isort", "pyright", "pragma", "ty",     "pyre"};
    const size_t next = result.find_first_not_of(' ', end);
    const bool addressesTool = next != std::string::npos && result[next] == ':' && std::ranges::count(tools, word) > 0;
    if (addressesTool || word.starts_with("noqa") || word == "nosec") result.insert(end, "'").insert(at, "'");
  }
  return result;
}

std::string stringText(std::string_view text) {
  std::string result;
  while (!text.empty()) result += spelledInString(takeCharacter(text));
  return result;
}

std::string stringLiteral(std::string_view text) {
  constexpr size_t softLength = 72, hardLength = 88;
  std::string result = "\"";
  size_t pieceStart = 0;
  while (!text.empty()) {
    if (result.size() - pieceStart > (result.back() == ' ' ? softLength : hardLength)) {
      result += "\" \"";
      pieceStart = result.size() - 1;
    }
    result += spelledInString(takeCharacter(text));
  }
  return result + '"';
}

std::string identifierFor(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    const char32_t code = takeCharacter(name).code;
    if (isWordCharacter(code))
      result += static_cast<char>(code);
    else if (code >= 0x80)
      result += fmt::format("u{:04x}", static_cast<uint32_t>(code));
    else if (!result.ends_with('_'))
      result += '_';
  }
  const bool isSpecial = result.starts_with("__") && result.ends_with("__");
  return result.empty() || isDigit(result[0]) || isSpecial ? 'v' + result : result;
}

std::string instantiationName(std::string_view name, std::string_view arguments) {
  if (arguments.empty()) return std::string(name);
  std::string whole = identifierFor(fmt::format("{}_{}", name, arguments));
  if (whole.ends_with('_')) whole.pop_back();
  return whole;
}

std::set<std::string> identifiersIn(std::string_view code) {
  std::set<std::string> names;
  bool isAttribute = false;
  for (const Token& token : tokensOf(code, Syntax::Python)) {
    if (token.kind == Token::Kind::Word && !isDigit(token.text[0]) && !isAttribute) names.emplace(token.text);
    isAttribute = token.is(".");
  }
  return names;
}

std::string commaList(const std::vector<std::string>& items) { return fmt::format("{}", fmt::join(items, ", ")); }

std::string tupleOf(const std::vector<std::string>& items) {
  return '(' + commaList(items) + (items.size() == 1 ? ",)" : ")");
}

std::string callOf(std::string_view function, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", function, commaList(arguments));
}

} // namespace tilescope::emit
