#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tilescope::emit {

/// Users' text on one line, with control and invisible characters spelled out, so that it cannot leave a comment.
std::string commentText(std::string_view text);
/// One line of a comment, in which no linter or type checker finds an order such as `noqa` or `type: ignore`.
std::string withoutDirectives(std::string_view line);
/// Users' text as it may stand between double quotes.
std::string stringText(std::string_view text);
/// A string literal; a long one is several side by side, which need brackets round them.
std::string stringLiteral(std::string_view text);
/// The nearest ASCII identifier. It may still be a keyword.
std::string identifierFor(std::string_view name);

/// "matmul_16_float" for "matmul" and "16, float".
std::string instantiationName(std::string_view name, std::string_view arguments);

/// The names that Python code mentions, outside its strings and comments and other than attributes.
std::set<std::string> identifiersIn(std::string_view code);

/// "a, b"
std::string commaList(const std::vector<std::string>& items);
/// "(a, b)" or "(a,)"
std::string tupleOf(const std::vector<std::string>& items);
/// "f(a, b)"
std::string callOf(std::string_view function, const std::vector<std::string>& arguments);

} // namespace tilescope::emit
