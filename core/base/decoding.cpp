#include "core/base/decoding.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fmt/format.h>
#include <iconv.h>
#include <optional>
#include <vector>

namespace tilescope {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

/// An error is how many bytes could be converted.
tl::expected<std::string, size_t> recode(std::string_view bytes, const std::string& from, const std::string& to) {
  const iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return tl::unexpected(0);
  std::string out;
  std::array<char, 4096> chunk{};
  char* next = const_cast<char*>(bytes.data());
  size_t left = bytes.size();
  for (bool goesOn = true; goesOn && left > 0;) {
    char* end = chunk.data();
    size_t room = chunk.size();
    goesOn = iconv(converter, &next, &left, &end, &room) != static_cast<size_t>(-1) || errno == E2BIG;
    out.append(chunk.data(), end);
  }
  iconv_close(converter);
  if (left > 0) return tl::unexpected(bytes.size() - left);
  return out;
}

/// By the byte order mark, or else by where ASCII leaves its zeros.
std::optional<std::string> wideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  std::array<size_t, 2> zeros{};
  for (size_t at = 0; at < bytes.size(); ++at) zeros.at(at % 2) += static_cast<size_t>(bytes[at] == 0);
  const auto [few, many] = std::ranges::minmax(zeros);
  if (many * 4 <= bytes.size() || few * 8 > many) return std::nullopt;
  return zeros[1] == many ? "UTF-16LE" : "UTF-16BE";
}

/// Chinese and Japanese come in runs of high bytes, where Latin-1 has single letters and runs of no-break spaces.
/// Reading them by pairs matters: a second byte may be a backslash, which would join the next line to a comment.
std::vector<std::string> likelyEncodings(std::string_view bytes) {
  constexpr uint8_t noBreakSpace = 0xa0;
  constexpr int shortestRun = 2;
  int run = 0;
  int longestRun = 0;
  int64_t lowLeads = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    const auto byte = static_cast<uint8_t>(bytes[at]);
    run = byte > 0x80 && byte != noBreakSpace ? run + 1 : 0;
    if (run == 0) continue;
    longestRun = std::max(longestRun, run);
    lowLeads += byte < noBreakSpace ? 1 : -1;
    ++at;
  }
  if (longestRun < shortestRun) return {"UTF-8", "CP1252"};
  if (lowLeads > 0) return {"UTF-8", "CP932", "GB18030", "CP1252"};
  return {"UTF-8", "GB18030", "CP932", "CP1252"};
}

/// The first encoding that gives the same bytes back, so that saving loses nothing.
DecodedText toUtf8(std::string_view bytes) {
  if (const auto wide = wideEncodingOf(bytes)) {
    auto text = recode(bytes, *wide, "UTF-8");
    // A file that was cut off may end within a character.
    constexpr size_t longestCharacter = 4;
    if (!text && bytes.size() - text.error() < longestCharacter)
      text = recode(bytes.substr(0, text.error()), *wide, "UTF-8");
    if (text) return {std::move(*text), {*wide}};
  }
  if (std::ranges::all_of(bytes, [](char byte) { return (byte & 0x80) == 0; })) return {std::string(bytes)};
  for (const std::string& encoding : likelyEncodings(bytes))
    if (auto text = recode(bytes, encoding, "UTF-8"); text && recode(*text, "UTF-8", encoding) == bytes)
      return {std::move(*text), {encoding}};
  std::string text;
  for (const char byte : bytes) {
    const auto code = static_cast<uint8_t>(byte);
    if (code >= 0x80) text += static_cast<char>(0xc0 | code >> 6);
    text += static_cast<char>(code >= 0x80 ? code & 0xbf : code);
  }
  return {std::move(text), {"ISO-8859-1"}};
}

bool isBinary(std::string_view text) {
  // Some editors pad a file with zeros.
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  const auto isControl = [](char byte) { return static_cast<uint8_t>(byte) < ' ' && (byte < '\t' || byte > '\r'); };
  constexpr int64_t tolerated = 16;
  return text.find('\0') != std::string_view::npos ||
         std::ranges::count_if(text, isControl) > tolerated + std::ssize(text) / 50;
}

void unifyLineEnds(DecodedText& decoded) {
  constexpr std::array<std::string_view, 3> lineEnds{"\n", "\r\n", "\r"};
  std::array<size_t, 3> counts{};
  std::string& text = decoded.text;
  size_t kept = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool isPair = text[at] == '\r' && text[at + 1] == '\n';
    const bool endsLine = text[at] == '\r' || text[at] == '\n';
    if (endsLine) ++counts.at(isPair ? 1 : text[at] == '\r' ? 2 : 0);
    text[kept++] = endsLine ? '\n' : text[at];
    if (isPair) ++at;
  }
  text.resize(kept);
  decoded.format.lineEnd = lineEnds.at(std::ranges::max_element(counts) - counts.begin());
}

} // namespace

tl::expected<DecodedText, std::string> decodeText(std::string_view bytes) {
  // The mark of UTF-8 is taken off first: an editor may have put it before text in another encoding.
  const bool isMarked = bytes.starts_with(byteOrderMark);
  DecodedText decoded = toUtf8(bytes.substr(isMarked ? byteOrderMark.size() : 0));
  const bool isMarkedWithin = !isMarked && decoded.text.starts_with(byteOrderMark);
  if (isMarkedWithin) decoded.text.erase(0, byteOrderMark.size());
  decoded.format.hasByteOrderMark = isMarked || isMarkedWithin;
  if (isBinary(decoded.text)) return tl::unexpected<std::string>("it is a binary file, not text");
  unifyLineEnds(decoded);
  return decoded;
}

tl::expected<std::string, std::string> encodeText(std::string_view text, const TextFormat& format) {
  const bool isWide = format.encoding.starts_with("UTF-16") || format.encoding.starts_with("UTF-32");
  std::string lines(format.hasByteOrderMark && isWide ? byteOrderMark : "");
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\r\n")) continue;
    lines += text[at] == '\n' || text[at] == '\r' ? std::string_view(format.lineEnd) : text.substr(at, 1);
  }
  const auto bytes = recode(lines, "UTF-8", format.encoding);
  if (bytes) return std::string(format.hasByteOrderMark && !isWide ? byteOrderMark : "") + *bytes;
  const auto line = std::ranges::count(std::string_view(lines).substr(0, bytes.error()), format.lineEnd.back()) + 1;
  return tl::unexpected(fmt::format("line {} has a character that {} cannot hold", line, format.encoding));
}

} // namespace tilescope
