#include "core/base/comments.h"

#include "core/base/comment_filter.h"
#include "core/base/tokens.h"

#include <algorithm>
#include <cctype>
#include <optional>

namespace tilescope {
namespace {

struct PlacedToken : Token {
  int line = 0;
  int endLine = 0;
  size_t column = 0;
  size_t indentation = 0; ///< Of its line.
  bool isInDirective = false;

  bool isComment() const { return kind == Kind::Comment; }
  bool isCode() const { return !isComment() && !isInDirective; }
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }
};

std::vector<PlacedToken> placedTokensOf(std::string_view text) {
  std::vector<PlacedToken> tokens;
  int line = 1, directiveEnd = 0;
  size_t counted = 0, lineStart = 0;
  const auto countUpTo = [&](size_t end) {
    for (; counted < end; ++counted)
      if (text[counted] == '\n') ++line, lineStart = counted + 1;
    return line;
  };
  for (const Token& token : liveTokens(tokensOf(text))) {
    PlacedToken placed{token, countUpTo(token.beginIn(text))};
    placed.column = counted - lineStart;
    placed.endLine = countUpTo(token.endIn(text));
    const bool startsLine = tokens.empty() || tokens.back().endLine < placed.line;
    placed.indentation = startsLine ? placed.column : tokens.back().indentation;
    if (token.is("#") && startsLine) directiveEnd = placed.line;
    placed.isInDirective = placed.line <= directiveEnd;
    if (placed.isInDirective && token.is("\\")) directiveEnd = placed.line + 1;
    tokens.push_back(placed);
  }
  return tokens;
}

/// Finds what each comment is about, from the tokens around it.
class Reader {
public:
  explicit Reader(std::string_view text) : tokens_(placedTokensOf(text)), partners_(tokens_.size(), tokens_.size()) {
    std::vector<size_t> open;
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (!tokens_[at].isCode()) continue;
      if (tokens_[at].opens()) open.push_back(at);
      if (!tokens_[at].closes() || open.empty()) continue;
      partners_[open.back()] = at;
      open.pop_back();
    }
  }

  std::vector<Comments::Remark> remarks;
  std::multimap<int, size_t> byLine;
  std::map<int, int> heads;

  void read() {
    for (size_t at = 0; at < tokens_.size();) {
      if (tokens_[at].isComment()) {
        at = readComment(at);
        continue;
      }
      if (tokens_[at].isCode()) follow(at);
      ++at;
    }
  }

private:
  bool isInList() const { return !open_.empty() && !tokens_[open_.back()].is("{"); }

  bool isInFunction() const { return body_.has_value(); }

  void follow(size_t at) {
    const PlacedToken& token = tokens_[at];
    lastCode_ = at;
    if (startsStatement_) statement_ = at;
    const auto endsParameters = [](const PlacedToken& one) { return one.isCode() && one.is(")"); };
    if (token.is("{") && !isInFunction() && !isInList() &&
        std::any_of(&tokens_[statement_], &tokens_[at], endsParameters)) {
      body_ = at;
      heads.emplace(token.line, head_ = tokens_[statement_].line);
    }
    if (isInFunction() && at == partners_[*body_]) body_.reset();
    if (token.opens()) open_.push_back(at);
    if (token.closes() && !open_.empty()) open_.pop_back();
    startsStatement_ = !isInList() && (token.is(";") || token.is("{") || token.is("}"));
  }

  /// Reads the comments that start here and make one text, and gives the position after them.
  size_t readComment(size_t first) {
    const bool followsCode = first > 0 && tokens_[first - 1].endLine == tokens_[first].line;
    constexpr size_t deepestIndent = 8;
    size_t end = first + 1;
    // A comment that follows code may go on, far to the right of the code, in the next lines.
    while (end < tokens_.size() && tokens_[end].isComment() && tokens_[end].line == tokens_[end - 1].endLine + 1 &&
           (!followsCode || tokens_[end].column > tokens_[first].indentation + deepestIndent))
      ++end;
    // One within a line, such as `/*dim=*/`, would make no sense by itself.
    const bool precedesCode = end < tokens_.size() && tokens_[end].line == tokens_[end - 1].endLine;
    if (precedesCode || tokens_[first].isInDirective) return end;
    std::string whole;
    for (size_t at = first; at < end; ++at) whole.append(tokens_[at].whole) += '\n';
    Comments::Remark remark{proseIn(whole)};
    if (remark.text.empty()) return end;
    remark.startsParagraph = first > 0 && tokens_[first - 1].endLine + 1 < tokens_[first].line;
    if (followsCode)
      addAfter(first - 1, std::move(remark));
    else
      addBefore(end, std::move(remark));
    return end;
  }

  void addAfter(size_t last, Comments::Remark remark) {
    const PlacedToken& token = tokens_[last];
    if (token.is("}")) return; // "end of the loop"
    const bool isInHead = !isInFunction() || (last == body_ && token.line > head_);
    if (isInHead) return addOnParameter(last, std::move(remark));
    remark.firstLine = isInList() ? token.line : tokens_[statement_].line;
    remark.isOnBlock = token.is("{");
    remark.isOnDefinition = last == body_;
    remark.lastLine = remark.isOnBlock ? lineOf(partners_[last]) : token.line;
    remark.variable = variableOf(statement_, last);
    add(token.line, head_, std::move(remark));
  }

  void addOnParameter(size_t last, Comments::Remark remark) {
    // The last one is followed by the end of the list, and maybe by the start of the body.
    size_t name = last - (tokens_[last].is("{") && last > 0 ? 1 : 0);
    const bool endsList = tokens_[name].is(")") && tokens_[statement_].line < tokens_[name].line;
    if (name > 0 && (endsList || tokens_[name].is(","))) --name;
    if ((!endsList && !isInList()) || tokens_[name].kind != Token::Kind::Word) return;
    remark.variable = tokens_[name].text;
    remark.isOnDefinition = true;
    add(tokens_[last].line, tokens_[statement_].line, std::move(remark));
  }

  void addBefore(size_t end, Comments::Remark remark) {
    const auto isPragma = [&](size_t at) { return at + 1 < tokens_.size() && tokens_[at + 1].is("pragma"); };
    const bool standsApart = lineOf(end) > tokens_[end - 1].endLine + 1;
    if (lastCode_ == body_ && (standsApart || remark.text.size() > 1)) {
      remark.isOnDefinition = true;
      return add(head_, head_, std::move(remark));
    }
    size_t first = end;
    for (; first < tokens_.size() && !tokens_[first].isCode(); ++first)
      if (tokens_[first].is("#") && !isPragma(first)) return;
    if (first == tokens_.size() || tokens_[first].closes()) return;
    const int line = remark.firstLine = tokens_[first].line;
    if (!isInFunction()) {
      // Away from a definition, a comment is the heading of a file or of a section.
      remark.isOnDefinition = true;
      if (!standsApart && first == end && !isInList()) add(line, line, std::move(remark));
      return;
    }
    size_t last = endOfStatement(first);
    remark.variable = variableOf(first, last);
    for (auto next = continuationOf(first, last); next; next = continuationOf(first, last))
      last = endOfStatement(first = *next);
    remark.lastLine = isInList() ? line : lineOf(last);
    remark.isOnBlock = tokens_[last].is("}") || startsLoop(first) || tokens_[first].is("if");
    add(line, head_, std::move(remark));
  }

  void add(int line, int definition, Comments::Remark remark) {
    remark.definition = definition;
    byLine.emplace(line, remarks.size());
    remarks.push_back(std::move(remark));
  }

  bool startsLoop(size_t at) const { return tokens_[at].is("for") || tokens_[at].is("while") || tokens_[at].is("do"); }

  int lineOf(size_t at) const { return tokens_[std::min(at, tokens_.size() - 1)].line; }

  size_t endOfStatement(size_t first) const {
    for (size_t at = first; at < tokens_.size(); ++at) {
      if (!tokens_[at].isCode()) continue;
      if (tokens_[at].closes()) return std::max(first, at - 1);
      if (tokens_[at].opens()) at = partners_[at];
      if (at + 1 >= tokens_.size()) break;
      const PlacedToken& next = tokens_[at + 1];
      const bool goesOn = next.is("else") || next.is(";") || next.is(",");
      if ((tokens_[at].is(";") || tokens_[at].is("}")) && !goesOn) return at;
    }
    return tokens_.size() - 1;
  }

  /// The position of the `=` in a statement such as `const float* x = ...`, or else `last`.
  size_t assignmentIn(size_t first, size_t last) const {
    size_t at = first;
    while (at < last && (tokens_[at].kind == Token::Kind::Word || tokens_[at].is("*") || tokens_[at].is(":"))) ++at;
    return at > first && tokens_[at].is("=") && tokens_[at - 1].kind == Token::Kind::Word ? at : last;
  }

  std::string variableOf(size_t first, size_t last) const {
    const size_t sign = assignmentIn(first, last);
    return sign < last && sign > first + 1 ? std::string(tokens_[sign - 1].text) : "";
  }

  /// "Sum the row" above `float sum = 0;` is about the next statement too. So is a comment above the pointer that a
  /// loop uses. Gives the start of that statement.
  std::optional<size_t> continuationOf(size_t first, size_t last) const {
    const size_t sign = assignmentIn(first, last);
    size_t next = last + 1;
    if (sign == last || next == tokens_.size()) return std::nullopt;
    if (tokens_[next].isComment() && tokens_[next].line == lineOf(last)) ++next;
    if (next == tokens_.size() || tokens_[next].isComment() || tokens_[next].line > lineOf(last) + 1)
      return std::nullopt;
    while (next + 1 < tokens_.size() && !tokens_[next].isCode()) ++next;
    const auto isPartOfNumber = [](const PlacedToken& token) {
      return token.text.empty() || std::islower(static_cast<unsigned char>(token.text[0])) == 0 || token.is("f");
    };
    const bool startsVariable =
        !tokens_[first].text.starts_with("const") && std::all_of(&tokens_[sign], &tokens_[last], isPartOfNumber);
    const bool isPointerOfLoop = sign > first + 1 && tokens_[sign - 2].is("*") && startsLoop(next);
    return (startsVariable || isPointerOfLoop) && !tokens_[next].closes() ? std::optional(next) : std::nullopt;
  }

  std::vector<PlacedToken> tokens_;
  std::vector<size_t> partners_; ///< Of each opening bracket, the closing one.
  std::vector<size_t> open_;
  size_t statement_ = 0; ///< Where the current one starts.
  size_t lastCode_ = 0;
  bool startsStatement_ = true;
  std::optional<size_t> body_; ///< The brace that opens the current function.
  int head_ = 0;               ///< That function's first line.
};

} // namespace

Comments::Comments(std::string_view text) {
  Reader reader(text);
  reader.read();
  remarks_ = std::move(reader.remarks);
  byLine_ = std::move(reader.byLine);
  heads_ = std::move(reader.heads);
}

Comments::Text Comments::around(int first, int last) const {
  Text text;
  for (auto found = byLine_.lower_bound(first); found != byLine_.end() && found->first <= last; ++found)
    if (const Remark& remark = remarks_[found->second]; !remark.isOnDefinition)
      std::ranges::copy(remark.text, std::back_inserter(text));
  return text;
}

int Comments::definitionAt(int line) const {
  const auto head = heads_.lower_bound(line);
  return head == heads_.end() || head->second > line ? 0 : head->second;
}

Comments::Text Comments::onDefinition(int line) const {
  Text text;
  for (auto [found, end] = byLine_.equal_range(definitionAt(line)); found != end; ++found)
    if (const Remark& remark = remarks_[found->second]; remark.isOnDefinition && remark.variable.empty())
      std::ranges::copy(remark.text, std::back_inserter(text));
  return text;
}

Comments::Text Comments::onParameters(int line) const {
  Text text;
  const int definition = definitionAt(line);
  for (auto found = byLine_.lower_bound(definition); found != byLine_.end(); ++found) {
    const Remark& remark = remarks_[found->second];
    if (remark.definition != definition) break;
    if (!remark.isOnDefinition || remark.variable.empty()) continue;
    std::string& entry = text.emplace_back(remark.variable + ':');
    for (const std::string& part : remark.text) entry += ' ' + part;
  }
  return text;
}

} // namespace tilescope
