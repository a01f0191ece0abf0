#include "core/emit/python_text.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace tilescope::emit {
namespace {

constexpr char32_t replacement = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Takes one UTF-8 character off the front. A byte that starts none gives U+FFFD.
Character takeCharacter(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const size_t length = first < 0x80 ? 1 : std::countl_one(first);
  char32_t code = first < 0x80 ? first : first & (0x7F >> length);
  bool valid = first < 0x80 || (length >= 2 && length <= 4 && length <= text.size());
  for (size_t at = 1; valid && at < length; ++at) {
    valid = (text[at] & 0xC0) == 0x80;
    code = code << 6 | (text[at] & 0x3F);
  }
  const char32_t shortest = length == 4 ? 0x10000 : length == 3 ? 0x800 : length == 2 ? 0x80 : 0;
  valid = valid && code >= shortest && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const Character character{valid ? code : replacement, text.substr(0, valid ? length : 1)};
  text.remove_prefix(character.bytes.size());
  return character;
}

bool isVisible(char32_t code) {
  if (code < 0xA0) return code >= 0x20 && code < 0x7F;
  const bool steersText = code == 0x61C || (code >= 0x200B && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
                          (code >= 0x2060 && code <= 0x206F) || code == 0xFEFF;
  return !steersText && code != replacement;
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

/// The position after the string literal that starts at `at`.
size_t skipString(std::string_view code, size_t at) {
  const std::string_view quote = code.substr(at, code.substr(at, 3) == R"(""")" ? 3 : 1);
  for (at += quote.size(); at < code.size() && !code.substr(at).starts_with(quote);) at += code[at] == '\\' ? 2 : 1;
  return at + quote.size();
}

} // namespace

std::string commentText(std::string_view text) {
  std::string result;
  while (!text.empty()) result += spelled(takeCharacter(text));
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

std::set<std::string> identifiersIn(std::string_view code) {
  std::set<std::string> names;
  for (size_t at = 0; at < code.size();) {
    const size_t start = at;
    if (code[at] == '"') {
      at = skipString(code, at);
    } else if (code[at] == '#') {
      at = std::min(code.find('\n', at), code.size());
    } else if (isWordCharacter(code[at])) {
      while (at < code.size() && isWordCharacter(code[at])) ++at;
      if (!isDigit(code[start]) && (start == 0 || code[start - 1] != '.'))
        names.emplace(code.substr(start, at - start));
    } else {
      ++at;
    }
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
