#pragma once

#include <nlohmann/json.hpp>

// The launches of a project file, as JSON.

namespace tilescope::project {

using Json = nlohmann::ordered_json;

/// A value that the user typed is not of its kind.
class BadEdit : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Allows comments and trailing commas. Throws.
Json parsed(std::string_view text);
/// With a space after each comma and colon.
std::string inOneLine(const Json& json);

/// The place of the launch that names the kernel, or, unless it `isExact`, its template. The list's size if none does.
size_t placeOfLaunch(const Json& launches, const std::string& kernel, bool isExact);
/// `object` may be empty.
Json launchFor(const std::string& kernel, const std::string& object);

// These throw BadEdit.

/// "4096", "0.5", "true", or an expression of integers such as "8 * 1024".
Json scalarFrom(const std::string& text);
/// "256", "16x16" or "cdiv(n, 256), 4".
Json sizesFrom(const std::string& text);

} // namespace tilescope::project
