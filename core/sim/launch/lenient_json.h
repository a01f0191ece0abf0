#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tilescope::sim {

/// For each place in a document, such as "args.x.count" or "grid[1]", the line on which it starts.
using LinesOfPlaces = std::map<std::string, int, std::less<>>;

struct StrictJson {
  std::string text;
  LinesOfPlaces lines;
};

/// JSON as people write it, made strict on the same lines: any encoding, comments, trailing commas, no-break spaces,
/// and Python's NaN and Infinity. Throws BadLaunchFile at a key that is given twice, or nesting past the limit.
StrictJson toStrictJson(std::string_view bytes);

/// Puts "line 3: " before a message that starts with a place, or with one inside it.
std::string withLine(const LinesOfPlaces& lines, const std::string& message);

} // namespace tilescope::sim
