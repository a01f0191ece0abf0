#include "core/report/markup.h"

#include "core/base/utf8.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace tilescope::report {
namespace {

constexpr size_t longestLiteralLine = 100;

bool isPrintable(char32_t code) {
  return code == '\t' || code == '\n' || (code >= ' ' && code < 0x7f) || (code >= 0xa0 && code != replacementCharacter);
}

std::string wellFormed(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Character character = takeCharacter(text);
    out += isPrintable(character.code) ? character.bytes : "\uFFFD";
  }
  return out;
}

bool isAlphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

} // namespace

std::string htmlText(std::string_view text) {
  std::string out;
  for (const char letter : wellFormed(text)) {
    switch (letter) {
    case '&': out += "&amp;"; break;
    case '<': out += "&lt;"; break;
    case '>': out += "&gt;"; break;
    case '"': out += "&quot;"; break;
    case '\'': out += "&#39;"; break;
    default: out += letter;
    }
  }
  return out;
}

std::string htmlName(std::string_view name) {
  std::string out;
  for (const char letter : htmlText(name)) {
    out += letter;
    if (letter == '_' || letter == '/') out += "<wbr/>";
  }
  return out;
}

std::string markdownText(std::string_view text) {
  const std::string plain = wellFormed(text);
  std::string out;
  for (size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    const char next = plain[at + 1];
    // Inside a word an underscore is no emphasis. Without their colon or dot, addresses do not become links.
    const bool isMarkup = std::string_view("\\`*[]<>&|#~$@").find(letter) != std::string_view::npos ||
                          (letter == '_' && !(at > 0 && isAlphanumeric(plain[at - 1]) && isAlphanumeric(next))) ||
                          (letter == ':' && next == '/') || (letter == '.' && out.ends_with("www"));
    if (isMarkup) out += '\\';
    out += letter == '\n' || letter == '\t' ? ' ' : letter;
  }
  return out;
}

std::string markdownCode(std::string_view text, std::string_view language) {
  size_t run = 0;
  size_t longest = 2;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}{1}\n{2}{3}{0}", std::string(longest + 1, '`'), language, wellFormed(text),
                     text.ends_with('\n') ? "" : "\n");
}

std::string pythonBytes(std::string_view bytes) {
  std::string out = "b\"\"\"\\\n";
  size_t lineStart = out.size();
  for (size_t at = 0; at < bytes.size(); ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    const char next = at + 1 < bytes.size() ? bytes[at + 1] : '"';
    if (out.size() - lineStart >= longestLiteralLine && byte != '\n') lineStart = (out += "\\\n").size();
    // An editor that strips the ends of lines must not change the bytes.
    const bool isPlain = byte == '\n' || (byte >= ' ' && byte < 0x7f && (byte != ' ' || next != '\n'));
    if (byte == '\\' || (byte == '"' && next == '"')) out += '\\';
    out += isPlain ? std::string(1, bytes[at]) : fmt::format("\\x{:02x}", byte);
    if (byte == '\n') lineStart = out.size();
  }
  return out + R"(""")";
}

} // namespace tilescope::report
