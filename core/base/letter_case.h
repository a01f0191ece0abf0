#pragma once

#include <string>

namespace tilescope {

/// These change only ASCII letters, whatever the locale.
inline std::string inLowerCase(std::string text) {
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return text;
}

inline std::string inUpperCase(std::string text) {
  for (char& letter : text)
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  return text;
}

} // namespace tilescope
