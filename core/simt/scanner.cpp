#include "core/simt/scanner.h"

#include "core/simt/spelling.h"

#include <algorithm>
#include <charconv>

namespace tilescope::simt {
namespace {

template <class Number, class... Base>
bool readsAs(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

std::optional<uint64_t> bitsOf(ScalarType type, std::string_view text) {
  if (type == ScalarType::I1 && (text == "true" || text == "false")) return text == "true" ? 1 : 0;
  uint64_t bits = 0;
  if (text.starts_with("0x") ? readsAs(text.substr(2), bits, 16) : isInteger(type) && readsAs(text, bits))
    return bits == truncateBits(type, bits) ? std::optional(bits) : std::nullopt;
  if (double real = 0; isFloat(type) && readsAs(text, real)) return encodeFloat(type, real);
  if (int64_t negative = 0; isInteger(type) && readsAs(text, negative)) {
    bits = truncateBits(type, static_cast<uint64_t>(negative));
    if (signExtend(type, bits) == negative) return bits;
  }
  return std::nullopt;
}

} // namespace

size_t Scanner::position() {
  while (current() == ' ' || current() == '\t' || current() == '\r') ++at_;
  if (current() == '/' && text_.substr(at_).starts_with("//")) at_ = std::min(text_.find('\n', at_), text_.size());
  return at_;
}

char Scanner::peek() {
  position();
  return current();
}

bool Scanner::accept(std::string_view token) {
  if (peek() != token[0] || !text_.substr(at_).starts_with(token)) return false;
  const size_t end = at_ + token.size();
  if (isWordCharacter(token[0]) && end < text_.size() && isWordCharacter(text_[end])) return false;
  at_ = end;
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail("expected '" + std::string(token) + "'");
}

void Scanner::skipLines() {
  while (peek() == '\n' || current() == ';') ++at_;
}

void Scanner::endLine() {
  if (peek() != '\n' && current() != ';' && current() != '}') fail("expected the end of the line");
  skipLines();
}

std::string_view Scanner::word() {
  const size_t start = position();
  while (isWordCharacter(current())) ++at_;
  if (at_ == start) fail("expected a word");
  return text_.substr(start, at_ - start);
}

uint8_t Scanner::hexByte() {
  uint8_t byte = 0;
  if (at_ + 2 > text_.size() || !readsAs(text_.substr(at_, 2), byte, 16))
    failAt(at_, "expected two hexadecimal digits");
  at_ += 2;
  return byte;
}

std::vector<uint8_t> Scanner::hexBytes() {
  std::vector<uint8_t> bytes;
  while (isWordCharacter(peek())) bytes.push_back(hexByte());
  return bytes;
}

std::string Scanner::string() {
  const size_t start = position();
  expect("\"");
  std::string text;
  while (current() != '"') {
    if (at_ == text_.size() || current() == '\n') failAt(start, "this string has no end");
    const char c = text_[at_++];
    text += c == '\\' ? static_cast<char>(hexByte()) : c;
  }
  ++at_;
  return text;
}

Label Scanner::label() {
  Label label{.position = position()};
  if (current() == '"')
    label.name = string();
  else if (const std::string_view name = word(); !isDigit(name[0]))
    label.name = name;
  if (current() == '.') {
    ++at_;
    word();
  }
  label.text = text_.substr(label.position, at_ - label.position);
  return label;
}

int64_t Scanner::integer() {
  const size_t start = position();
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text_.data() + start, text_.data() + text_.size(), number);
  if (error != std::errc{}) fail("expected an integer");
  at_ = end - text_.data();
  return number;
}

int Scanner::smallInteger() {
  const size_t start = position();
  const int64_t number = integer();
  if (number != static_cast<int>(number)) failAt(start, "this number is too large");
  return static_cast<int>(number);
}

ScalarType Scanner::type() {
  const size_t start = position();
  const std::optional<ScalarType> type = scalarTypeNamed(word());
  if (!type) failAt(start, "unknown type");
  return *type;
}

uint64_t Scanner::constant(ScalarType type) {
  const size_t start = position();
  while (isWordCharacter(current()) || current() == '.' || current() == '-' || current() == '+') ++at_;
  const std::optional<uint64_t> bits = bitsOf(type, text_.substr(start, at_ - start));
  if (!bits) failAt(start, "expected a constant of type " + std::string(info(type).name));
  return *bits;
}

SourceRange Scanner::range() {
  SourceRange range;
  range.line = smallInteger();
  if (accept("#")) {
    range.file = range.line;
    range.line = smallInteger();
  }
  if (accept(":")) range.column = smallInteger();
  range.endLine = range.line;
  range.endColumn = range.column;
  if (accept("-")) {
    range.endLine = smallInteger();
    expect(":");
    range.endColumn = smallInteger();
  }
  return range;
}

void Scanner::failAt(size_t position, const std::string& message) const {
  const std::string_view before = text_.substr(0, position);
  const size_t lineStart = before.rfind('\n') + 1; // npos + 1 is 0.
  throw SyntaxError(std::to_string(std::ranges::count(before, '\n') + 1) + ":" +
                    std::to_string(position - lineStart + 1) + ": " + message);
}

} // namespace tilescope::simt
