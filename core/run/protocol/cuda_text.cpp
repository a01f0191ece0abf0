#include "core/run/protocol/cuda_text.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace tilescope::run {
namespace {

bool isWordLetter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter >= 128; }

struct Token {
  size_t begin = 0;
  std::string_view text; ///< Empty at the end. A directive is one token, and so is a literal.

  size_t end() const { return begin + text.size(); }
  bool isDirective() const { return text.starts_with('#'); }
};

class Scanner {
public:
  explicit Scanner(std::string_view text, size_t at = 0) : text_(text), at_(at) {}

  Token next() {
    while (at_ < text_.size() && (skipComment() || skipSpace())) {
    }
    const size_t begin = at_;
    if (at_ < text_.size() && text_[at_] == '#')
      skipDirective();
    else if (at_ < text_.size())
      skipToken();
    return {begin, text_.substr(begin, at_ - begin)};
  }

private:
  bool sees(std::string_view start) const { return text_.substr(at_).starts_with(start); }
  void skipPast(std::string_view ending) {
    at_ = std::min(text_.find(ending, at_), text_.size() - ending.size()) + ending.size();
  }

  bool skipSpace() {
    if (std::isspace(static_cast<unsigned char>(text_[at_])) == 0) return false;
    ++at_;
    return true;
  }

  bool skipComment() {
    if (text_[at_] != '/') return false;
    if (sees("//")) {
      at_ = std::min(text_.find('\n', at_), text_.size());
      return true;
    }
    if (!sees("/*")) return false;
    at_ += 2;
    skipPast("*/");
    return true;
  }

  void skipDirective() {
    while (at_ < text_.size() && text_[at_] != '\n') {
      if (sees("\\\n") || sees("\\\r\n"))
        skipPast("\n");
      else if (!skipComment())
        skipToken();
    }
  }

  void skipToken() {
    const char first = text_[at_];
    if (sees("R\"") && text_.find('(', at_) != std::string_view::npos)
      return skipPast(")" + std::string(text_.substr(at_ + 2, text_.find('(', at_) - at_ - 2)) + "\"");
    ++at_;
    if (first == '"' || first == '\'') {
      while (at_ < text_.size() && text_[at_] != first && text_[at_] != '\n') at_ += text_[at_] == '\\' ? 2 : 1;
      at_ = std::min(at_, text_.size());
      if (at_ < text_.size() && text_[at_] == first) ++at_;
    } else if (isWordLetter(first)) {
      const bool isNumber = std::isdigit(static_cast<unsigned char>(first)) != 0;
      while (at_ < text_.size() && (isWordLetter(text_[at_]) || (isNumber && text_[at_] == '\''))) ++at_;
    }
  }

  std::string_view text_;
  size_t at_;
};

class Outliner {
public:
  Outline read(std::string_view text) {
    Scanner scanner(text);
    for (Token token = scanner.next(); !token.text.empty(); token = scanner.next()) {
      if (token.isDirective()) {
        directive(token);
        continue;
      }
      // `struct A {...} a;` goes on after its brace, and a function does not.
      if (depth_ == 0 && closed_ != 0 && endsAtBrace() && token.text != ";") finish(closed_, true);
      closed_ = 0;
      if (depth_ == 0)
        atTop(token);
      else if (token.text == "{")
        ++depth_;
      else if (token.text == "}" && --depth_ == 0)
        closed_ = token.end();
    }
    if (!head_.empty()) finish(text.size(), closed_ != 0 && endsAtBrace());
    return std::move(outline_);
  }

private:
  void directive(const Token& token) {
    Scanner words(token.text, 1);
    const std::string_view name = words.next().text;
    // Each branch of a conditional may open the same brace.
    if (name.starts_with("if")) branchDepths_.push_back(depth_);
    if (name.starts_with("el") && !branchDepths_.empty()) depth_ = branchDepths_.back();
    if (name == "endif" && !branchDepths_.empty()) branchDepths_.pop_back();
    if (name == "define") outline_.macros.emplace_back(words.next().text);
    if (name != "include") return;
    const Token opening = words.next();
    const bool isQuoted = opening.text.starts_with('"');
    const size_t close = token.text.find(isQuoted ? '"' : '>', opening.begin + 1);
    if ((isQuoted || opening.text == "<") && close != std::string_view::npos)
      outline_.includes.push_back({token.begin, token.begin + close + 1,
                                   std::string(token.text.substr(opening.begin + 1, close - opening.begin - 1)),
                                   isQuoted});
  }

  void atTop(const Token& token) {
    if (token.text == "}") {
      if (!scopes_.empty()) scopes_.pop_back();
      return head_.clear();
    }
    if (token.text == "{" && opensScope()) return;
    head_.push_back(token);
    if (token.text == "{") depth_ = 1;
    if (token.text == ";") finish(token.end(), false);
  }

  bool opensScope() {
    const auto keyword = std::ranges::find(head_, "namespace", &Token::text);
    const bool isLinkage = head_.size() >= 2 && head_[head_.size() - 2].text == "extern" && head_.back().text[0] == '"';
    if (keyword == head_.end() && !isLinkage) return false;
    std::string name;
    if (keyword != head_.end())
      for (auto part = keyword + 1; part != head_.end(); ++part) name += part->text;
    scopes_.push_back(scope() + (name.empty() ? "" : name + "::"));
    head_.clear();
    return true;
  }

  /// Whether the braces that just closed were a function's body.
  bool endsAtBrace() const {
    for (auto token = head_.rbegin() + 1; token < head_.rend(); ++token) {
      if (token->text == ")") return true;
      if (token->text == "=" || token->text == "struct" || token->text == "class" || token->text == "enum" ||
          token->text == "union")
        return false;
    }
    return false;
  }

  std::string scope() const { return scopes_.empty() ? "" : scopes_.back(); }

  void finish(size_t end, bool isFunction) {
    if (head_.empty()) return;
    Declaration& added = outline_.declarations.emplace_back(Declaration{head_.front().begin, end, scope(), isFunction});
    for (auto token = head_.begin(); token != head_.end() && token->text != "("; ++token)
      added.specifiers.emplace_back(token->text);
    head_.clear();
  }

  Outline outline_;
  std::vector<Token> head_; ///< The tokens of the declaration so far, outside its braces.
  std::vector<std::string> scopes_;
  std::vector<int> branchDepths_;
  int depth_ = 0;
  size_t closed_ = 0; ///< The end of the last token, if it closed the declaration's braces.
};

} // namespace

Outline outlineOf(std::string_view text) { return Outliner().read(text); }

size_t startOfLine(std::string_view text, int line) {
  size_t at = 0;
  for (; line > 1 && at < text.size(); --line) at = std::min(text.find('\n', at), text.size() - 1) + 1;
  return at;
}

void blankDeclaration(std::string& text, const Declaration& declaration) {
  Scanner scanner(text, declaration.begin);
  for (Token token = scanner.next(); !token.text.empty() && token.begin < declaration.end; token = scanner.next())
    if (!token.isDirective())
      for (size_t at = token.begin; at < token.end(); ++at)
        if (text[at] != '\n') text[at] = ' ';
}

} // namespace tilescope::run
