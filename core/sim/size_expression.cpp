#include "core/sim/size_expression.h"

#include "core/base/launch_expr.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace tilescope::sim {
namespace {

using Kind = LaunchExpr::Kind;

constexpr int maxDepth = 100;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool isWordCharacter(char character) {
  return isDigit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z') || static_cast<unsigned char>(character) >= 0x80;
}

class Evaluator {
public:
  Evaluator(const std::string& text, const SizeNames& names, const std::string& where)
      : text_(text), rest_(text), names_(names), where_(where) {}

  int64_t run() {
    const int64_t value = sum();
    if (!rest_.empty()) fail(fmt::format("unexpected \"{}\"", rest_));
    if (value < 0) fail(fmt::format("the size is {}, which is negative", value));
    return value;
  }

private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw BadLaunchFile(fmt::format("{}: in \"{}\": {}", where_, text_, reason));
  }

  bool take(char symbol) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail(fmt::format("'{}' is missing", symbol));
  }

  int64_t apply(Kind kind, int64_t left, int64_t right) const {
    if ((kind == Kind::FloorDiv || kind == Kind::CeilDiv) && right <= 0)
      fail(fmt::format("the divisor is {}, but must be positive", right));
    const LaunchInteger value = applyLaunchOperator(kind, left, right);
    if (value != static_cast<int64_t>(value)) fail("the size does not fit 64 bits");
    return static_cast<int64_t>(value);
  }

  int64_t sum() {
    for (int64_t value = product();;) {
      if (take('+'))
        value = apply(Kind::Add, value, product());
      else if (take('-'))
        value = apply(Kind::Subtract, value, product());
      else
        return value;
    }
  }

  int64_t product() {
    for (int64_t value = factor();;) {
      if (take('*')) {
        value = apply(Kind::Multiply, value, factor());
      } else if (take('/')) {
        value = apply(Kind::FloorDiv, value, factor());
      } else if (take('%')) {
        const int64_t divisor = factor();
        value = apply(Kind::Subtract, value, apply(Kind::Multiply, apply(Kind::FloorDiv, value, divisor), divisor));
      } else {
        return value;
      }
    }
  }

  int64_t factor() {
    if (++depth_ > maxDepth) fail(fmt::format("nested more than {} deep", maxDepth));
    int64_t value = 0;
    if (take('-')) {
      value = apply(Kind::Subtract, 0, factor());
    } else if (take('(')) {
      value = sum();
      expect(')');
    } else {
      value = word();
    }
    --depth_;
    return value;
  }

  int64_t word() {
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, isWordCharacter));
    if (name.empty()) fail("a number or a name is missing");
    rest_.remove_prefix(name.size());
    if (isDigit(name.front())) {
      int64_t value = 0;
      const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
      if (error != std::errc{} || end != name.data() + name.size())
        fail(fmt::format("{} is not a 64-bit decimal integer", name));
      return value;
    }
    if (take('(')) return call(name);
    const auto found = names_.find(name);
    if (found == names_.end()) fail(fmt::format("{} is not an integer argument with a value", name));
    return found->second;
  }

  int64_t call(std::string_view name) {
    if (name != "cdiv" && name != "min" && name != "max")
      fail(fmt::format("there is no function {}, only cdiv, min and max", name));
    const int64_t left = sum();
    expect(',');
    const int64_t right = sum();
    expect(')');
    return apply(name == "cdiv" ? Kind::CeilDiv : name == "min" ? Kind::Min : Kind::Max, left, right);
  }

  const std::string& text_;
  std::string_view rest_;
  const SizeNames& names_;
  const std::string& where_;
  int depth_ = 0;
};

} // namespace

int64_t evaluateSize(const std::string& text, const SizeNames& names, const std::string& where) {
  return Evaluator(text, names, where).run();
}

} // namespace tilescope::sim
