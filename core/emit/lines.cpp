#include "core/emit/lines.h"

#include "core/emit/python_text.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <ranges>

namespace tilescope::emit {
namespace {

std::string indentation(int depth) { return std::string(4 * static_cast<size_t>(depth), ' '); }

/// A space inside brackets at which a line may end.
struct Break {
  size_t position;
  int cost;       ///< Deeper brackets cost more, and operators more than commas.
  size_t bracket; ///< The position of the innermost open bracket.
};

std::vector<Break> breaksIn(const std::string& code) {
  std::vector<Break> breaks;
  std::vector<size_t> open;
  bool inString = false;
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    const char here = code[at], next = code[at + 1];
    if (here == '"') inString = !inString;
    if (inString) {
      if (here == '\\') ++at;
    } else if (here == '(' || here == '[' || here == '{') {
      open.push_back(at);
    } else if (here == ')' || here == ']' || here == '}') {
      open.pop_back();
    } else if (here == ' ' && !open.empty()) {
      const int depth = 4 * static_cast<int>(open.size());
      const bool beforeOperator = code.find(' ', at + 1) <= at + 3;
      const auto precedes = [&](std::string_view word) { return code.compare(at, word.size(), word) == 0; };
      const bool beforeLogic = std::ranges::any_of(std::array{" and ", " or ", " if ", " else ", " for "}, precedes);
      if (code[at - 1] == ',' || beforeLogic || (code[at - 1] == '"' && next == '"'))
        breaks.push_back({at, depth, open.back()});
      else if (beforeOperator && std::string_view("+-&|^<>=!*/%").find(next) != std::string_view::npos)
        breaks.push_back({at, depth + (next == '*' || next == '/' || next == '%' ? 2 : 1), open.back()});
    }
  }
  return breaks;
}

/// Fills each line up to its cheapest break, and goes on under the open bracket.
std::vector<std::string> wrapped(const std::string& code, size_t indent) {
  constexpr size_t deepestAlignment = 48;
  if (indent + code.size() <= maxLineLength) return {std::string(indent, ' ') + code};
  std::vector<Break> breaks = breaksIn(code);
  // A short call that starts a chain, as in `f(a, b).g(`, stays whole.
  if (const size_t chained = code.find(")."); chained < deepestAlignment / 2 && chained == code.find(')'))
    std::erase_if(breaks, [&](const Break& early) { return early.position < chained; });
  std::vector<size_t> columns(code.size());
  std::vector<std::string> lines;
  auto next = breaks.begin();
  size_t start = 0, column = indent;
  while (column + code.size() - start > maxLineLength && next != breaks.end()) {
    auto best = next;
    for (auto other = next; other != breaks.end() && column + other->position - start <= maxLineLength; ++other)
      if (other->cost <= best->cost) best = other;
    lines.push_back(std::string(column, ' ') + code.substr(start, best->position - start));
    for (size_t at = start; at < best->position; ++at) columns[at] = column + at - start;
    start = best->position + 1;
    next = best + 1;
    const size_t unbroken = (next == breaks.end() ? code.size() : next->position) - start;
    column = columns[best->bracket] + 1;
    if (column > indent + deepestAlignment || column + unbroken > maxLineLength) column = indent + 8;
  }
  lines.push_back(std::string(column, ' ') + code.substr(start));
  return lines;
}

std::vector<std::string> filled(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (text.size() > width) {
    size_t end = text.rfind(' ', width);
    if (end == std::string_view::npos) end = text.find(' ');
    if (end == std::string_view::npos) break;
    if (end > 0) lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  if (!text.empty()) lines.emplace_back(text);
  return lines;
}

size_t widthAt(int depth, size_t decoration) {
  return maxLineLength - decoration - std::min(indentation(depth).size(), maxLineLength / 2);
}

} // namespace

void Lines::code(int depth, const std::string& code, const std::vector<int>& sourceLines, const std::string& comment) {
  unwrapped_.push_back({Unwrapped::Kind::Code, depth, code, sourceLines, comment});
  std::vector<std::string> texts = wrapped(code, indentation(depth).size());
  if (!comment.empty()) {
    if (texts.size() == 1 && texts[0].size() + 4 + comment.size() <= maxLineLength)
      texts[0] += "  # " + comment;
    else
      texts.insert(texts.begin(), indentation(depth) + "# " + comment);
  }
  for (std::string& text : texts) lines_.push_back({std::move(text), sourceLines});
}

void Lines::condition(int depth, const std::string& keyword, const std::string& test, const std::string& comment) {
  const bool fits = indentation(depth).size() + keyword.size() + test.size() + 2 <= maxLineLength;
  code(depth, fits ? keyword + ' ' + test + ':' : keyword + " (" + test + "):", {}, comment);
}

void Lines::comment(int depth, std::string_view text) {
  unwrapped_.push_back({Unwrapped::Kind::Comment, depth, std::string(text)});
  for (const std::string& line : filled(commentText(text), widthAt(depth, 2)))
    lines_.push_back({indentation(depth) + "# " + withoutDirectives(line)});
}

void Lines::docstring(int depth, std::string_view text, const std::vector<int>& sourceLines) {
  unwrapped_.push_back({Unwrapped::Kind::Docstring, depth, std::string(text), sourceLines});
  const std::string quotes = R"(""")";
  std::vector<std::string> texts;
  for (const auto part : std::views::split(text, '\n')) {
    if (part.empty()) texts.emplace_back();
    std::ranges::move(filled(stringText({part.begin(), part.end()}), widthAt(depth, 2 * quotes.size())),
                      std::back_inserter(texts));
  }
  if (texts.size() != 1) texts.emplace_back();
  texts.front().insert(0, quotes);
  texts.back() += quotes;
  for (const std::string& line : texts) lines_.push_back({line.empty() ? "" : indentation(depth) + line, sourceLines});
}

void Lines::verbatim(std::string_view text) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines_.push_back({std::string(text.substr(0, end))});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void Lines::blank(int count) { lines_.resize(lines_.size() + count); }

void Lines::append(const Lines& other) {
  lines_.insert(lines_.end(), other.lines_.begin(), other.lines_.end());
  unwrapped_.insert(unwrapped_.end(), other.unwrapped_.begin(), other.unwrapped_.end());
}

void Lines::add(const Unwrapped& item) {
  switch (item.kind) {
  case Unwrapped::Kind::Code: return code(item.depth, item.text, item.sourceLines, item.comment);
  case Unwrapped::Kind::Comment: return comment(item.depth, item.text);
  case Unwrapped::Kind::Docstring: return docstring(item.depth, item.text, item.sourceLines);
  }
}

std::string Lines::text() const {
  std::string text;
  for (const Line& line : lines_) text += line.text + '\n';
  return text;
}

std::string describeLines(const std::vector<int>& sourceLines) {
  constexpr size_t mostRuns = 4;
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < sourceLines.size(); first = ++last) {
    while (last + 1 < sourceLines.size() && sourceLines[last + 1] == sourceLines[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(sourceLines[first])
                                 : fmt::format("{}-{}", sourceLines[first], sourceLines[last]));
  }
  if (runs.size() > mostRuns) runs = {runs[0], runs[1], "...", runs.back()};
  return runs.empty() ? "" : (sourceLines.size() == 1 ? "line " : "lines ") + commaList(runs);
}

} // namespace tilescope::emit
