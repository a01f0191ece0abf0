#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace tilescope {

/// How a file stores its text.
struct TextFormat {
  std::string encoding = "UTF-8"; ///< As ICU names it.
  bool hasByteOrderMark = false;
  std::string lineEnd = "\n"; ///< The commonest one.
  bool isExact = true; ///< Whether the file's characters encode to the bytes that it has. A damaged file's do not.

  bool operator==(const TextFormat&) const = default;
};

struct DecodedText {
  std::string text; ///< UTF-8 without a byte order mark; lines end in "\n".
  TextFormat format;
};

/// ICU tells the encoding. The only error is a file that is not text.
tl::expected<DecodedText, std::string> decodeText(std::string_view bytes);

/// The inverse, for saving. An error names the line of the first character that the encoding lacks.
tl::expected<std::string, std::string> encodeText(std::string_view text, const TextFormat& format);

} // namespace tilescope
