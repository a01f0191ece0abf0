#include "core/report/markup.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace tilescope::report {
namespace {

constexpr size_t longestLiteralLine = 100;

/// The size of the printable character that the text starts with, or 0.
size_t printableSize(std::string_view text) {
  const auto byte = [&](size_t at) -> unsigned { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
  const unsigned first = byte(0);
  if (first < 0x80) return (first >= ' ' && first != 0x7f) || first == '\t' || first == '\n' ? 1 : 0;
  const size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  unsigned point = first & (0x7fU >> size);
  for (size_t at = 1; at < size; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
    point = point << 6 | (byte(at) & 0x3f);
  }
  const unsigned least = size == 2 ? 0xa0 : size == 3 ? 0x800 : 0x10000;
  const bool isSurrogate = point >= 0xd800 && point <= 0xdfff;
  return first >= 0xc2 && first <= 0xf4 && point >= least && point <= 0x10ffff && !isSurrogate ? size : 0;
}

std::string wellFormed(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t size = printableSize(text);
    out += size > 0 ? text.substr(0, size) : "\uFFFD";
    text.remove_prefix(std::max<size_t>(size, 1));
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
