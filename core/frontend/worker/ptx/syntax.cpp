#include "core/frontend/worker/ptx/syntax.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tilescope::frontend::ptx {
namespace {

constexpr std::string_view punctuation = "{}[],;|+@";

bool isSpace(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

std::vector<std::string> tokensOf(std::string_view text) {
  std::vector<std::string> tokens;
  bool isInWord = false;
  while (!text.empty()) {
    size_t length = 1;
    const bool continues = std::exchange(isInWord, false);
    if (text.starts_with("//") || text.starts_with("/*")) {
      const std::string_view end = text[1] == '/' ? "\n" : "*/";
      length = std::min(text.find(end, 2), text.size() - end.size()) + end.size();
    } else if (punctuation.find(text[0]) != std::string_view::npos) {
      tokens.emplace_back(1, text[0]);
    } else if (!isSpace(text[0])) {
      if (!continues) tokens.emplace_back();
      tokens.back() += text[0];
      length = text.starts_with("%%") ? 2 : 1;
      isInWord = true;
    }
    text.remove_prefix(length);
  }
  return tokens;
}

class Parser {
public:
  explicit Parser(std::string_view text) : tokens_(tokensOf(text)) {}

  std::optional<std::vector<Statement>> run() {
    std::vector<Statement> statements;
    while (next_ < tokens_.size())
      if (!accept(";")) statements.push_back(statement());
    return isWhole_ ? std::optional(statements) : std::nullopt;
  }

private:
  std::string take() { return next_ < tokens_.size() ? tokens_[next_++] : ""; }
  std::string_view peek() const { return next_ < tokens_.size() ? std::string_view(tokens_[next_]) : ";"; }

  bool accept(std::string_view token) {
    const bool isNext = peek() == token;
    if (isNext) take();
    return isNext;
  }

  Statement statement() {
    Statement made;
    if (accept("@")) made.guard = take();
    std::string name = take();
    if (name == "{" || name == "}") return {name};
    while (peek().starts_with('.')) name += take();
    size_t dot = name.find('.', 1);
    made.opcode = name.substr(0, dot);
    while (dot != std::string::npos) {
      const size_t start = dot + 1;
      dot = name.find('.', start);
      made.modifiers.push_back(name.substr(start, dot - start));
    }
    while (peek() != ";" && peek() != "}") {
      made.operands.push_back(operand());
      if (!accept(",")) break;
    }
    return made;
  }

  Operand operand() {
    const auto list = [&](Operand::Kind kind, std::string_view between, std::string_view end) {
      Operand made{kind, {take()}};
      while (accept(between)) made.words.push_back(take());
      isWhole_ &= end.empty() || accept(end);
      return made;
    };
    if (accept("{")) return list(Operand::Kind::Vector, ",", "}");
    return accept("[") ? list(Operand::Kind::Address, "+", "]") : list(Operand::Kind::Plain, "|", "");
  }

  std::vector<std::string> tokens_;
  size_t next_ = 0;
  bool isWhole_ = true;
};

} // namespace

bool Statement::has(std::string_view modifier) const { return std::ranges::count(modifiers, modifier) != 0; }

std::string Statement::name() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers) text += "." + modifier;
  return text;
}

std::optional<std::vector<Statement>> parse(std::string_view text) { return Parser(text).run(); }

} // namespace tilescope::frontend::ptx
