#include "core/frontend/worker/ptx/syntax.h"

#include "core/base/tokens.h"

#include <algorithm>

namespace tilescope::frontend::ptx {
namespace {

constexpr std::string_view punctuation = "{}[],;|+@";

/// In PTX, a word runs up to the next space, comment or punctuation mark: `ld.global.f32` and `%0` are one each.
std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  size_t wordEnd = std::string_view::npos;
  bool followsPercent = false;
  for (const Token& token : withoutComments(tokensOf(text))) {
    const bool isPunctuation =
        token.kind == Token::Kind::Sign && punctuation.find(token.text) != std::string_view::npos;
    const bool continues = !isPunctuation && token.beginIn(text) == wordEnd;
    const bool isSecondPercent = continues && followsPercent && token.is("%");
    if (!continues) words.emplace_back();
    if (!isSecondPercent) words.back() += token.whole;
    followsPercent = token.is("%") && !isSecondPercent;
    wordEnd = isPunctuation ? std::string_view::npos : token.endIn(text);
  }
  return words;
}

class Parser {
public:
  explicit Parser(std::string_view text) : tokens_(wordsOf(text)) {}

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
