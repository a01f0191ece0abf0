#include "core/base/utf8.h"

#include <unicode/utf8.h>

namespace tilescope {

Character takeCharacter(std::string_view& text) {
  size_t length = 0;
  UChar32 code = 0;
  U8_NEXT(text, length, text.size(), code); // NOLINT(bugprone-inc-dec-in-conditions)
  const Character character = code < 0 ? Character{replacementCharacter, text.substr(0, 1)}
                                       : Character{static_cast<char32_t>(code), text.substr(0, length)};
  text.remove_prefix(character.bytes.size());
  return character;
}

size_t characterCount(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) takeCharacter(text);
  return count;
}

} // namespace tilescope
