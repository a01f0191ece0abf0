#include "core/base/source_code.h"

#include "core/base/letter_case.h"
#include "core/base/tokens.h"
#include "core/base/utf8.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/format.h>

namespace tilescope {
namespace {

constexpr size_t none = std::string_view::npos;

void blank(std::string& text, size_t begin, size_t end) {
  end = std::min(end, text.size());
  for (size_t at = begin; at < end; ++at)
    if (text[at] != '\n') text[at] = ' ';
}

bool isUnusualSpace(std::string_view character) {
  constexpr std::array<std::string_view, 7> single{"\u00a0", "\u00ad", "\u202f", "\u205f",
                                                   "\u2060", "\u3000", "\ufeff"};
  return std::ranges::count(single, character) > 0 || (character >= "\u2000" && character <= "\u200f");
}

/// Gives unusual spaces, and each character of a comment, one byte.
std::string withPlainCharacters(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return std::string(text);
  std::string plain;
  size_t done = 0;
  const auto copyUpTo = [&](size_t end, bool isComment, bool isString) {
    while (done < end) {
      std::string_view rest = text.substr(done);
      const std::string_view character = takeCharacter(rest).bytes;
      const bool isWide = character.size() > 1;
      plain += isWide && !isString && isUnusualSpace(character) ? " " : isWide && isComment ? "?" : character;
      done += character.size();
    }
  };
  for (const Token& token : tokensOf(text)) {
    if (token.kind <= Token::Kind::Sign) continue;
    const auto begin = static_cast<size_t>(token.text.data() - text.data());
    copyUpTo(begin, false, false);
    copyUpTo(begin + token.text.size(), !token.isString(), token.isString());
  }
  copyUpTo(text.size(), false, false);
  return plain;
}

/// `%%cuda`, `%%writefile a.cu` and `!nvcc a.cu`, before the code.
void blankNotebookCommands(std::string& text) {
  for (size_t at = text.find_first_not_of(" \t\n"); at != none && (text[at] == '%' || text[at] == '!');
       at = text.find_first_not_of(" \t\n", at))
    blank(text, at, text.find('\n', at));
}

struct Fence {
  size_t begin;
  size_t end;
  std::string language;
};

/// In prose, the `/*` of `kernels/*.cu` opens no comment.
std::string withoutGlobs(std::string_view text) {
  std::string plain(text);
  for (size_t at = 1; (at = plain.find("/*", at)) != none; ++at)
    if (std::string_view(" \t\n;{}(),").find(plain[at - 1]) == none || plain[at + 2] == '.' ||
        plain.find("*/", at + 2) == none)
      plain[at + 1] = ' ';
  return plain;
}

/// Those outside comments and `#if 0`: a file's documentation may have its own.
std::vector<Fence> fencesOf(std::string_view text) {
  std::vector<Fence> fences;
  if (text.find("```") == none && text.find("~~~") == none) return fences;
  const std::string prose = withoutGlobs(text);
  for (const Token& token : liveTokens(tokensOf(prose))) {
    const size_t begin = token.beginIn(prose);
    const std::string_view rest = text.substr(begin);
    if (token.kind != Token::Kind::Sign || (!rest.starts_with("```") && !rest.starts_with("~~~"))) continue;
    const size_t before = text.substr(0, begin).find_last_not_of(" \t");
    if (before != none && text[before] != '\n') continue;
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const std::string_view label = line.substr(std::min(line.find_first_not_of("`~ \t{."), line.size()));
    std::string language(label.substr(0, label.find_first_of(" \t}.,:/")));
    fences.push_back({begin, begin + line.size(), inLowerCase(std::move(language))});
  }
  return fences;
}

/// A block without a label may also hold commands, or what they print.
bool looksLikeCode(std::string_view block) {
  block.remove_prefix(std::min(block.find_first_not_of(" \t\n"), block.size()));
  if (block.starts_with("$ ") || block.starts_with("> ") || block.starts_with("nvcc ")) return false;
  return block.find_first_of("{}") != none || block.find(";\n") != none || block.find("#define") != none ||
         block.find("#include") != none || block.find("; //") != none;
}

void blankMarkdown(std::string& text) {
  constexpr std::array<std::string_view, 17> languages{"",         "c",   "c++",    "cc",    "cpp",  "cxx",
                                                       "h",        "hpp", "cu",     "cuh",   "cuda", "cuda-c",
                                                       "cuda-cpp", "cl",  "opencl", "metal", "msl"};
  std::vector<Fence> fences = fencesOf(text);
  if (fences.empty()) return;
  // A selection may have missed the opening fence, or the closing one.
  if (fences.size() % 2 == 1 && fences.front().language.empty() && text.find('}') < fences.front().begin)
    fences.insert(fences.begin(), {0, 0, ""});
  if (fences.size() % 2 == 1) fences.push_back({text.size(), text.size(), ""});
  size_t done = 0;
  for (size_t at = 0; at < fences.size(); at += 2) {
    const bool isLaunchFile = fences.size() == 2 && fences[at].language.starts_with("json");
    if (std::ranges::count(languages, fences[at].language) == 0 && !isLaunchFile) continue;
    if (fences[at].language.empty() &&
        !looksLikeCode(std::string_view(text).substr(fences[at].end, fences[at + 1].begin - fences[at].end)))
      continue;
    blank(text, done, fences[at].end);
    done = fences[at + 1].begin;
  }
  blank(text, done, text.size());
}

/// Visual Studio's formatter writes a launch as `k << <grid, block >> > (a)`, which nvcc accepts and Clang does not.
void joinLaunchBrackets(std::string& text) {
  if (text.find("< <") == none && text.find("> >") == none && text.find("<<\n") == none) return;
  const std::string original = text;
  const std::vector<Token> tokens = withoutComments(tokensOf(original));
  const auto areThree = [&](size_t at, std::string_view sign) {
    return tokens[at].is(sign) && tokens[at + 1].is(sign) && tokens[at + 2].is(sign);
  };
  const auto join = [&](size_t at) {
    const auto begin = text.begin() + tokens[at].beginIn(original), end = text.begin() + tokens[at + 2].endIn(original);
    std::string gaps(begin, end);
    std::erase(gaps, *begin);
    if (gaps.find_first_not_of(" \t\n") == none) std::ranges::copy(gaps, std::fill_n(begin, 3, char{*begin}));
  };
  bool isInLaunch = false;
  for (size_t at = 1; at + 3 < tokens.size(); ++at) {
    const bool opens = areThree(at, "<") && !tokens[at - 1].is("operator");
    const bool closes = isInLaunch && areThree(at, ">") && tokens[at + 3].is("(");
    if (opens || closes) join(at);
    isInLaunch = opens || (isInLaunch && !closes && !tokens[at].is(";"));
  }
}

} // namespace

std::string codeIn(const DecodedText& decoded) {
  std::string code = withPlainCharacters(decoded.text);
  // Zeros that pad a file, and the mark that DOS ends one with. In Shift-JIS, ICU reads that as 0x1C.
  blank(code, code.find_last_not_of(std::string_view("\0\x1a\x1c\n", 4)) + 1, code.size());
  blankMarkdown(code);
  blankNotebookCommands(code);
  joinLaunchBrackets(code);
  return code;
}

tl::expected<std::string, std::string> codeOf(std::string_view bytes) { return decodeText(bytes).map(codeIn); }

std::optional<std::string> doubtAboutEncoding(const DecodedText& decoded) {
  const std::string_view text = decoded.text;
  if (decoded.format.encoding.starts_with("UTF-") && decoded.format.isExact) return std::nullopt;
  const std::vector<Token> comments = [&] {
    std::vector<Token> tokens = tokensOf(text);
    std::erase_if(tokens, [](const Token& token) { return token.kind != Token::Kind::Comment; });
    return tokens;
  }();
  for (size_t at = text.find('\\', 1); at != none; at = text.find('\\', at + 1)) {
    if ((text[at - 1] & 0x80) == 0) continue;
    const auto comment = std::ranges::upper_bound(
        comments, &text[at], {}, [](const Token& token) { return token.text.data() + token.text.size(); });
    const bool isInComment = comment != comments.end() && comment->text.data() < &text[at];
    const size_t next = text.find_first_not_of(" \t", at + 1);
    const bool joinsLines = isInComment && comment->text.starts_with("//") && next != none && text[next] == '\n';
    const bool hidesQuote = !isInComment && text.substr(at + 1).starts_with('"');
    if (joinsLines || hidesQuote)
      return fmt::format(
          "its encoding is ambiguous, and changes the meaning of line {}: the byte 0x5C there is either the second "
          "half of a Shift-JIS, GBK or Big5 character, or a backslash that {}. Save the file as UTF-8",
          std::ranges::count(text.substr(0, at), '\n') + 1,
          joinsLines ? "joins the next line to the comment" : "escapes the quote");
  }
  return std::nullopt;
}

tl::expected<std::string, std::string> headerCodeOf(std::string_view bytes) {
  return decodeText(bytes).map([](const DecodedText& decoded) {
    const auto doubt = doubtAboutEncoding(decoded);
    return doubt ? "#error cannot read the header: " + *doubt + "\n" : codeIn(decoded);
  });
}

} // namespace tilescope
