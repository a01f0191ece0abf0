#include "core/emit/pattern.h"

#include "core/base/tokens.h"

#include <algorithm>
#include <optional>

namespace tilescope::emit {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool isDtype(std::string_view name) {
  for (const std::string_view stem : {"float", "bfloat", "int", "uint"})
    if (name.size() > stem.size() && name.starts_with(stem) && isDigit(name[stem.size()]))
      return name.find(' ') == std::string_view::npos;
  return false;
}

/// The tokens of Python's `1.5e-3` are five.
size_t endOfNumber(std::string_view code, size_t end) {
  const auto continues = [&] {
    return std::isalnum(static_cast<unsigned char>(code[end])) != 0 || code[end] == '.' ||
           ((code[end] == '-' || code[end] == '+') && code[end - 1] == 'e');
  };
  while (end < code.size() && continues()) ++end;
  return end;
}

} // namespace

Pattern::Pattern(std::string_view code, const std::function<bool(const std::string&)>& isName) {
  size_t done = 0;
  for (const Token& token : tokensOf(code, Syntax::Python)) {
    size_t begin = token.beginIn(code), end = token.endIn(code);
    if (begin < done || token.kind == Token::Kind::Sign) continue;
    const std::string_view before = code.substr(0, begin);
    std::optional<Hole> kind;
    if (isDtype(token.text) && (token.isString() || before.ends_with("ct."))) {
      kind = Hole::Dtype;
      begin -= token.isString() ? 0 : 3;
    } else if (token.kind != Token::Kind::Word || before.ends_with('.')) {
      continue;
    } else if (isDigit(token.text[0])) {
      kind = Hole::Number;
      end = endOfNumber(code, end);
    } else if (token.is("None") && before.ends_with('=')) {
      kind = Hole::Number;
    } else if (!code.substr(end).starts_with('=') && isName(std::string(token.text))) {
      kind = Hole::Name;
    }
    if (!kind) continue;
    shape_ += between_.emplace_back(code.substr(done, begin - done)) + static_cast<char>(*kind);
    holes_.emplace_back(code.substr(begin, end - begin));
    kinds_.push_back(*kind);
    done = end;
  }
  shape_ += between_.emplace_back(code.substr(done));
}

std::string Pattern::filled(const std::vector<std::string>& expressions) const {
  std::string code = between_.front();
  for (size_t at = 0; at < expressions.size(); ++at) {
    const std::string& after = between_[at + 1];
    const bool isOpenBefore =
        code.ends_with('(') || code.ends_with(", ") || code.ends_with(" = ") || code.ends_with('=');
    const bool isOpenAfter =
        after.empty() ? at + 1 == expressions.size() : after.starts_with(')') || after.starts_with(',');
    const bool needsBrackets = !(isOpenBefore && isOpenAfter) && splitOutsideBrackets(expressions[at], " ").size() > 1;
    code += (needsBrackets ? '(' + expressions[at] + ')' : expressions[at]) + after;
  }
  return code;
}

std::vector<std::string> splitOutsideBrackets(std::string_view code, std::string_view separator) {
  std::vector<std::string> parts;
  size_t start = 0;
  int depth = 0;
  for (const Token& token : tokensOf(code, Syntax::Python)) {
    if (token.is("(") || token.is("[") || token.is("{")) ++depth;
    if (token.is(")") || token.is("]") || token.is("}")) --depth;
    const size_t end = token.endIn(code);
    if (depth > 0 || end < start || !code.substr(end).starts_with(separator)) continue;
    parts.emplace_back(code.substr(start, end - start));
    start = end + separator.size();
  }
  parts.emplace_back(code.substr(start));
  return parts;
}

} // namespace tilescope::emit
