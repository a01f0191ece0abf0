#include "core/report/listing.h"

#include "core/base/decoding.h"
#include "core/base/python_functions.h"
#include "core/report/markup.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <span>

namespace tilescope::report {
namespace {

constexpr int contextLines = 2;
constexpr int tintCount = 6;

/// The class that colours it; empty for none.
std::string_view styleOf(const Token& token, Syntax syntax) {
  constexpr std::string_view cWords =
      " auto bool break case char const constexpr continue default do double else extern false float for goto half if "
      "inline int kernel long return short signed sizeof static struct switch template true typedef typename unsigned "
      "using void volatile while ";
  constexpr std::string_view pythonWords = " False None True and as break class continue def elif else for from if "
                                           "import in is lambda not or pass raise return while with ";
  if (token.kind == Token::Kind::Comment) return "comment";
  if (token.isString()) return "string";
  if (token.kind != Token::Kind::Word) return "";
  if (std::isdigit(static_cast<unsigned char>(token.text.front())) != 0) return "number";
  const bool isC = syntax == Syntax::C;
  const bool isKeyword = (isC ? cWords : pythonWords).find(fmt::format(" {} ", token.text)) != std::string_view::npos;
  return isKeyword || (isC && token.text.starts_with("__")) ? "keyword" : "";
}

std::string tintOf(int line, const std::map<int, int>& tints) {
  const auto found = tints.find(line);
  return found == tints.end() ? "" : fmt::format(" tint{}", found->second % tintCount);
}

} // namespace

std::string sourceTextOf(const ReportedFile& file) { return decodeText(file.bytes).value_or(DecodedText()).text; }

Listings::Listings(const ReportedFile& file, Format format, std::optional<size_t> mostBytes)
    : conversion_(*file.conversion), isHtml_(format == Format::Html), isLinked_(isHtml_ && !mostBytes),
      mostBytes_(mostBytes), source_(linesOf(sourceTextOf(file), Syntax::C)),
      code_(linesOf(conversion_.code, Syntax::Python)) {}

std::vector<std::string> Listings::linesOf(std::string_view text, Syntax syntax) const {
  std::vector<std::string> lines(1);
  const auto add = [&](std::string_view piece, std::string_view style) {
    for (size_t from = 0; from <= piece.size();) {
      const std::string_view part = piece.substr(from, piece.find('\n', from) - from);
      if (from > 0) lines.emplace_back();
      if (!isLinked_)
        lines.back() += part;
      else
        lines.back() +=
            style.empty() ? htmlText(part) : fmt::format(R"(<span class="{}">{}</span>)", style, htmlText(part));
      from += part.size() + 1;
    }
  };
  size_t done = 0;
  for (const Token& token : isLinked_ ? tokensOf(text, syntax) : std::vector<Token>()) {
    const std::string_view style = styleOf(token, syntax);
    if (style.empty() || token.text.empty()) continue;
    const size_t start = token.text.data() - text.data();
    add(text.substr(done, start - done), "");
    add(token.text, style);
    done = start + token.text.size();
  }
  add(text.substr(done), "");
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::map<int, int> Listings::tintsOf(const KernelResult& kernel) const {
  const auto all = std::span(conversion_.sourceLines).first(kernel.lastLine).subspan(std::max(kernel.firstLine - 1, 0));
  std::map<int, int> tints;
  // A line of code has the tint of its last source line, and lends it to those that end no other.
  for (const std::vector<int>& origins : all)
    if (!origins.empty()) tints.emplace(origins.back(), tints.size());
  for (const std::vector<int>& origins : all)
    for (const int line : origins) tints.emplace(line, tints.at(origins.back()));
  return tints;
}

std::set<int> Listings::shownLines(const KernelResult& kernel) const {
  std::set<int> cited;
  for (const auto& [line, tint] : tintsOf(kernel)) cited.insert(line);
  for (const Diagnostic& diagnostic : kernel.diagnostics)
    if (diagnostic.range.file == 0 && diagnostic.range.line > 0) cited.insert(diagnostic.range.line);
  if (kernel.pattern)
    for (const patterns::Evidence& evidence : kernel.pattern->best.evidence)
      if (evidence.range.file == 0 && evidence.range.line > 0) cited.insert(evidence.range.line);

  std::set<int> shown;
  const auto show = [&](int first, int last) {
    for (int line = std::max(first, 1); line <= std::min<int>(last, source_.size()); ++line) shown.insert(line);
  };
  if (kernel.range.file == 0) show(kernel.range.line, kernel.range.endLine);
  std::erase_if(cited, [&](int line) { return shown.contains(line); });
  for (const int line : cited) show(line - contextLines, line + contextLines);
  return shown;
}

std::string Listings::source(const KernelResult& kernel, std::string_view id) const {
  const std::map<int, int> tints = tintsOf(kernel);
  std::string text;
  int last = 0;
  for (const int line : shownLines(kernel)) {
    if (last > 0 && line > last + 1) text += isLinked_ ? R"(<div class="line gap"></div>)" : "   ...\n";
    text += isLinked_
                ? fmt::format(R"(<div class="line{0}" id="{1}-{2}" data-lines="{2}"><b>{2}</b><code>{3}</code></div>)"
                              "\n",
                              tintOf(line, tints), id, line, source_[line - 1])
                : fmt::format("{:>4}  {}\n", line, source_[line - 1]);
    last = line;
  }
  return finished(std::move(text), "cpp");
}

std::vector<int> Listings::codeLines(const KernelResult& kernel) const {
  const LineSpan own{std::max(kernel.firstLine, 1), kernel.lastLine};
  std::vector<int> lines;
  for (const LineSpan& span :
       mostBytes_ ? deviceFunctions(conversion_.code, conversion_.sourceLines, own) : std::vector{own})
    for (int line = span.first; line <= span.last; ++line) lines.push_back(line);
  return lines;
}

std::string Listings::code(const KernelResult& kernel, std::string_view id) const {
  const std::map<int, int> tints = tintsOf(kernel);
  std::string text;
  for (const int line : codeLines(kernel)) {
    const std::string& code = code_.at(line - 1);
    const std::vector<int>& origins = conversion_.sourceLines.at(line - 1);
    if (!isLinked_)
      text += code + "\n"; // Its comments name the lines.
    else if (origins.empty())
      text += fmt::format("<div class=\"line\"><b></b><code>{}</code></div>\n", code);
    else
      text +=
          fmt::format(R"(<div class="line{0}" data-lines="{1}"><b><a href="#{2}-{3}">{3}</a></b><code>{4}</code></div>)"
                      "\n",
                      tintOf(origins.back(), tints), fmt::join(origins, " "), id, origins.back(), code);
  }
  return finished(std::move(text), "python");
}

std::string Listings::finished(std::string text, std::string_view language) const {
  if (isLinked_ || text.empty()) return text;
  if (mostBytes_ && text.size() > *mostBytes_) {
    const size_t end = text.rfind('\n', *mostBytes_) + 1;
    const auto rest = std::ranges::count(std::string_view(text).substr(end), '\n');
    text = fmt::format("{}... and {} more {}\n", text.substr(0, end), rest, rest == 1 ? "line" : "lines");
  }
  return isHtml_ ? "<pre>" + htmlText(text) + "</pre>" : markdownCode(text, language);
}

std::string Listings::module() const {
  if (conversion_.code.empty()) return "";
  return isHtml_ ? htmlText(conversion_.code) : markdownCode(conversion_.code, "python");
}

} // namespace tilescope::report
