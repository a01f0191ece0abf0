#pragma once

#include <string>
#include <string_view>

// Each makes any bytes stand for themselves in another language.

namespace tilescope::report {

/// For an element or a quoted attribute of HTML or SVG. Bytes that are not UTF-8, and control characters other than
/// tabs and line ends, become U+FFFD.
std::string htmlText(std::string_view text);
/// The same for a name or a path, which may then wrap between its words.
std::string htmlName(std::string_view name);
/// On one line, for a table cell or anywhere after the start of a line.
std::string markdownText(std::string_view text);
/// A code block, with a fence that the text cannot close.
std::string markdownCode(std::string_view text, std::string_view language);
/// A bytes literal in ASCII, with lines of at most 120 characters.
std::string pythonBytes(std::string_view bytes);

} // namespace tilescope::report
