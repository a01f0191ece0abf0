#pragma once

#include <string_view>

namespace tilescope {

constexpr char32_t replacementCharacter = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Takes one character off the front of UTF-8 text, which must not be empty. A byte that starts none is taken alone,
/// as the replacement character.
Character takeCharacter(std::string_view& text);
size_t characterCount(std::string_view text);

} // namespace tilescope
