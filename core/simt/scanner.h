#pragma once

#include "core/base/scalar_type.h"
#include "core/base/source.h"

#include <stdexcept>
#include <string>

namespace tilescope::simt {

/// Its message starts with "line:column: ".
class SyntaxError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// How the text refers to a thing: `i`, `i.1`, `"odd name"` or `7`.
struct Label {
  std::string name;
  std::string_view text;
  size_t position = 0;
};

/// Reads the tokens of the IR's text, and throws SyntaxError. Only `endLine` and `skipLines` pass the end of a line.
class Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) {}

  /// Where the next token starts.
  size_t position();
  /// The next token's first character, or 0 at the end.
  char peek();
  bool atEnd() { return position() == text_.size(); }
  /// Takes a sign or a whole word, if it comes next.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skipLines();
  /// Ends a declaration or an op, at the end of a line or before a closing brace.
  void endLine();

  std::string_view word();
  std::string string();
  Label label();
  int64_t integer();
  int smallInteger();
  ScalarType type();
  /// The bits of a number, `true` or `false`.
  uint64_t constant(ScalarType type);
  std::vector<uint8_t> hexBytes();
  SourceRange range();

  [[noreturn]] void fail(const std::string& message) { failAt(position(), message); }
  [[noreturn]] void failAt(size_t position, const std::string& message) const;

private:
  char current() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  uint8_t hexByte();

  std::string_view text_;
  size_t at_ = 0;
};

} // namespace tilescope::simt
