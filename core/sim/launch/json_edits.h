#pragma once

#include <string>
#include <variant>
#include <vector>

// Edits to JSON as people write it. They change only what they must, so comments, order and layout stay. The text
// must be a valid object in UTF-8.

namespace tilescope::sim {

/// Keys of objects, and places in lists.
using JsonPath = std::vector<std::variant<std::string, size_t>>;

/// Sets what the path leads to, and makes the objects and lists on the way. A place past the end of a list adds an
/// item. `value` is JSON. A new member of an object that has no line of its own for any member starts one with
/// `indent`, unless that is empty.
std::string withJsonValue(const std::string& text, const JsonPath& path, const std::string& value,
                          std::string_view indent = {});

/// Takes a member or an item out, but leaves any comments in it.
std::string withoutJsonValue(const std::string& text, const JsonPath& path);

} // namespace tilescope::sim
