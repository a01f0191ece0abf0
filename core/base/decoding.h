#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace tilescope {

/// How a file stores its text.
struct TextFormat {
  std::string encoding = "UTF-8"; ///< As iconv names it.
  bool hasByteOrderMark = false;
  std::string lineEnd = "\n"; ///< The commonest one.

  bool operator==(const TextFormat&) const = default;
};

struct DecodedText {
  std::string text; ///< UTF-8 without a byte order mark; lines end in "\n".
  TextFormat format;
};

/// Reads UTF-8, UTF-16, UTF-32, GBK, Shift-JIS and Latin-1. Text that is already decoded stays as it is.
/// The only error is a file that is not text.
tl::expected<DecodedText, std::string> decodeText(std::string_view bytes);

/// The inverse, for saving. An error names the line of the first character that the encoding lacks.
tl::expected<std::string, std::string> encodeText(std::string_view text, const TextFormat& format);

} // namespace tilescope
