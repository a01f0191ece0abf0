#include "core/base/decoding.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

namespace tilescope {
namespace {

constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

/// Null if the bytes are text in no encoding.
const char* encodingOf(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  return ucsdet_getName(ucsdet_detect(detector.getAlias(), &status), &status);
}

icu::UnicodeString decode(std::string_view bytes, const std::string& encoding) {
  return {bytes.data(), static_cast<int32_t>(bytes.size()), encoding.c_str()};
}

std::string encode(const icu::UnicodeString& text, const std::string& encoding) {
  std::string bytes(text.extract(0, text.length(), nullptr, 0, encoding.c_str()), '\0');
  text.extract(0, text.length(), bytes.data(), bytes.size(), encoding.c_str());
  return bytes;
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
  const auto notText = tl::unexpected<std::string>("it is a binary file, not text");
  const char* encoding = encodingOf(bytes);
  if (encoding == nullptr) return notText;
  // The mark of UTF-8 is taken off first: an editor may have put it before text in another encoding.
  const bool isMarked = bytes.starts_with(byteOrderMark);
  bytes.remove_prefix(isMarked ? byteOrderMark.size() : 0);
  const icu::UnicodeString characters = decode(bytes, encoding);
  DecodedText decoded;
  characters.toUTF8String(decoded.text);
  // ASCII fits many encodings. What is typed into such a file is saved as UTF-8.
  if (decoded.text != bytes) decoded.format = {.encoding = encoding, .isExact = encode(characters, encoding) == bytes};
  const bool isMarkedWithin = !isMarked && decoded.text.starts_with(byteOrderMark);
  if (isMarkedWithin) decoded.text.erase(0, byteOrderMark.size());
  decoded.format.hasByteOrderMark = isMarked || isMarkedWithin;
  if (isBinary(decoded.text)) return notText;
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
  const auto characters = icu::UnicodeString::fromUTF8(lines);
  const std::string bytes = encode(characters, format.encoding);
  const icu::UnicodeString readBack = decode(bytes, format.encoding);
  if (readBack == characters) return std::string(format.hasByteOrderMark && !isWide ? byteOrderMark : "") + bytes;
  int line = 1;
  for (int32_t at = 0; at < characters.length() && readBack[at] == characters[at]; ++at)
    line += static_cast<int>(characters[at] == static_cast<uint8_t>(format.lineEnd.back()));
  return tl::unexpected(fmt::format("line {} has a character that cannot be encoded in {}", line, format.encoding));
}

} // namespace tilescope
