#include "core/base/detection.h"

#include "core/base/tokens.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <tuple>

namespace tilescope {
namespace {

using enum Platform;
using Tokens = std::span<const Token>;

/// Tokens in a row that only code for a platform has.
struct Clue {
  Platform platform;
  std::array<std::string_view, 2> tokens;
  bool marksKernel = false;
};

constexpr std::string_view anyWord = "*";
constexpr Clue clues[] = {{Cuda, {"__global__"}, true},
                          {Cuda, {"__device__"}},
                          {Cuda, {"__shared__"}},
                          {Cuda, {"__syncthreads"}},
                          {Cuda, {"threadIdx"}},
                          {Cuda, {"blockIdx"}},
                          {Cuda, {"blockDim"}},
                          {OpenCl, {"__kernel"}, true},
                          {OpenCl, {"kernel", "void"}, true},
                          {OpenCl, {"kernel", "__attribute__"}, true},
                          {OpenCl, {"__global"}},
                          {OpenCl, {"global", anyWord}},
                          {OpenCl, {"__local"}},
                          {OpenCl, {"__constant"}},
                          {OpenCl, {"pragma", "OPENCL"}},
                          {OpenCl, {"get_global_id", "("}},
                          {OpenCl, {"get_local_id", "("}},
                          {OpenCl, {"get_group_id", "("}},
                          {OpenCl, {"CLK_LOCAL_MEM_FENCE"}},
                          {Metal, {"kernel", "void"}, true},
                          {Metal, {"[[", "kernel"}, true},
                          {Metal, {"metal_stdlib"}},
                          {Metal, {"namespace", "metal"}},
                          {Metal, {"[[", "buffer"}},
                          {Metal, {"[[", "host_name"}},
                          {Metal, {"[[", "texture"}},
                          {Metal, {"[[", "thread_position_in_grid"}},
                          {Metal, {"[[", "thread_position_in_threadgroup"}},
                          {Metal, {"[[", "threadgroup_position_in_grid"}},
                          {Metal, {"threadgroup_barrier"}}};

bool startsWith(Tokens tokens, const Clue& clue) {
  const auto& [first, second] = clue.tokens;
  if (first == "[[") return tokens.size() > 2 && tokens[0].is("[") && tokens[1].is("[") && tokens[2].is(second);
  if (second == anyWord) return tokens[0].is(first) && tokens.size() > 1 && tokens[1].kind == Token::Kind::Word;
  return tokens[0].is(first) && (second.empty() || (tokens.size() > 1 && tokens[1].is(second)));
}

/// Leaves out what `#if 0` does.
std::vector<Token> liveTokens(Tokens tokens) {
  std::vector<Token> live;
  int deadDepth = 0;
  for (; !tokens.empty(); tokens = tokens.subspan(1)) {
    const std::string_view directive = tokens.size() > 2 && tokens[0].is("#") ? tokens[1].text : "";
    if (directive.starts_with("if") && (deadDepth > 0 || tokens[2].is("0"))) ++deadDepth;
    if ((directive == "endif" && deadDepth > 0) || (directive.starts_with("el") && deadDepth == 1)) --deadDepth;
    if (deadDepth == 0) live.push_back(tokens[0]);
  }
  return live;
}

struct Evidence {
  bool hasKernel = false;
  int otherClues = 0;
};

std::array<Evidence, 3> gatherEvidence(Tokens all) {
  const std::vector<Token> tokens = liveTokens(all);
  // A file that defines another platform's word only imitates that platform.
  std::set<std::string_view> macros;
  for (size_t at = 2; at < tokens.size(); ++at)
    if (tokens[at - 2].is("#") && tokens[at - 1].is("define")) macros.insert(tokens[at].text);

  std::array<bool, std::size(clues)> isFound{};
  for (Tokens rest = tokens; !rest.empty(); rest = rest.subspan(1))
    for (size_t at = 0; at < isFound.size(); ++at) isFound[at] = isFound[at] || startsWith(rest, clues[at]);
  std::array<Evidence, 3> evidence;
  for (size_t at = 0; at < isFound.size(); ++at) {
    if (!isFound[at]) continue;
    Evidence& own = evidence[static_cast<size_t>(clues[at].platform)];
    const bool isImitated = macros.contains(clues[at].tokens[0]);
    own.hasKernel |= clues[at].marksKernel && !isImitated;
    own.otherClues += static_cast<int>(!clues[at].marksKernel && !isImitated);
  }
  return evidence;
}

bool hasKernel(const Evidence& evidence) { return evidence.hasKernel; }

/// Writes a string's characters where they stand in `code`. False if it breaks a line where that would matter.
bool reveal(const Token& string, std::string_view text, std::string& code) {
  const auto begin = static_cast<size_t>(string.text.data() - text.data());
  const size_t end = begin + string.text.size();
  code.replace(begin, string.text.size(), string.text);
  for (size_t at = begin; string.kind == Token::Kind::String && at + 1 < end; ++at) {
    if (code[at] != '\\') continue;
    const char escaped = code[at + 1];
    // A backslash that ends a line joins two lines of the string, unless the string ends its own line before it.
    if (escaped == '\n' && !text.substr(0, at).ends_with("\\n")) continue;
    code[at++] = ' ';
    if (escaped == '\\') code.replace(at - 1, 2, "\\ ");
    if (escaped == 'n' || escaped == 't' || escaped == 'r') code[at] = ' ';
    if (escaped != 'n' || at + 1 == end || text.substr(at + 1).starts_with("\\\n")) continue;
    const size_t lineStart = code.rfind('\n', at) + 1;
    const std::string_view line = std::string_view(code).substr(lineStart, at - lineStart);
    if (line.find('#') != std::string_view::npos || line.find("//") != std::string_view::npos) return false;
  }
  return true;
}

} // namespace

std::string lowerExtension(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  std::string extension(dot == std::string_view::npos || path[dot] == '/' ? "" : path.substr(dot));
  for (char& letter : extension)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return extension;
}

std::optional<Platform> platformOfExtension(std::string_view path) {
  const std::string extension = lowerExtension(path);
  if (extension == ".cu" || extension == ".cuh") return Cuda;
  if (extension == ".cl" || extension == ".ocl") return OpenCl;
  if (extension == ".metal") return Metal;
  return std::nullopt;
}

Platform detectPlatform(std::string_view code, std::string_view path) {
  const std::array<Evidence, 3> evidence = gatherEvidence(withoutComments(tokensOf(code)));
  const std::optional<Platform> named = platformOfExtension(path);
  const auto rank = [&](Platform platform) {
    const Evidence& own = evidence[static_cast<size_t>(platform)];
    return std::tuple(own.hasKernel, own.otherClues > 0, platform == named, own.otherClues);
  };
  return std::ranges::max({Cuda, OpenCl, Metal}, {}, rank);
}

std::optional<std::string> embeddedCode(std::string_view text, std::string_view path) {
  if (text.find("kernel") == std::string_view::npos) return std::nullopt;
  const std::vector<Token> tokens =
      withoutComments(tokensOf(text, lowerExtension(path) == ".py" ? Syntax::Python : Syntax::C));
  if (std::ranges::any_of(gatherEvidence(tokens), hasKernel)) return std::nullopt;

  std::string code(text);
  std::ranges::replace_if(code, [](char letter) { return letter != '\n'; }, ' ');
  bool isFound = false;
  for (auto first = tokens.begin();
       (first = std::ranges::find_if(first, tokens.end(), &Token::isString)) != tokens.end();) {
    const auto last =
        std::find_if(first, tokens.end(), [](const Token& next) { return !next.isString() && !next.is("\\"); });
    std::vector<Token> program;
    for (const Token& piece : Tokens(first, last))
      if (piece.isString()) std::ranges::copy(withoutComments(tokensOf(piece.text)), std::back_inserter(program));
    const std::array<Evidence, 3> evidence = gatherEvidence(program);
    const auto isProgram = [](const Evidence& own) { return own.hasKernel && own.otherClues > 0; };
    if (!evidence.front().hasKernel && std::ranges::any_of(evidence, isProgram) &&
        std::ranges::any_of(program, [](const Token& token) { return token.is("}"); })) {
      for (const Token& piece : Tokens(first, last))
        if (piece.isString() && !reveal(piece, text, code)) return std::nullopt;
      isFound = true;
    }
    first = last;
  }
  return isFound ? std::optional(std::move(code)) : std::nullopt;
}

} // namespace tilescope
