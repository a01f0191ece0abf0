#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tilescope::test {

/// A comment of the form `// word: text` in a test file.
struct Directive {
  int line = 0;
  std::string word;
  std::string text;
};

std::vector<Directive> directivesIn(const std::string& file);

/// The first expectation that `output` breaks, in words. Directives with other words are skipped.
/// - `check: TEXT` finds TEXT on some line after the previous match.
/// - `next: TEXT` finds it on the very next line.
/// - `not: TEXT` forbids it on the lines between the matches before and after.
/// TEXT is literal, except that `{{...}}` holds a regular expression.
std::optional<std::string> firstMismatch(const std::vector<Directive>& directives, const std::string& output);

} // namespace tilescope::test
