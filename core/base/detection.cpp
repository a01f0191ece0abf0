#include "core/base/detection.h"

#include "core/base/letter_case.h"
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

/// Whether a body follows, or a macro holds the word.
bool startsDefinition(Tokens tokens, size_t at) {
  if (at >= 2 && tokens[at - 1].is("define")) return false;
  if (at >= 3 && tokens[at - 2].is("define")) return true;
  const auto end =
      std::find_if(tokens.begin() + at, tokens.end(), [](auto& next) { return next.is(";") || next.is("{"); });
  return end != tokens.end() && end->is("{");
}

} // namespace

std::string lowerExtension(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return inLowerCase(std::string(dot == std::string_view::npos || path[dot] == '/' ? "" : path.substr(dot)));
}

std::optional<Platform> platformOfExtension(std::string_view path) {
  const std::string extension = lowerExtension(path);
  if (extension == ".cu" || extension == ".cuh" || extension == ".hip") return Cuda;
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

bool declaresKernel(std::string_view code) {
  return std::ranges::any_of(gatherEvidence(withoutComments(tokensOf(code))), hasKernel);
}

std::vector<size_t> kernelsIn(std::string_view code) {
  if (code.find("kernel") == std::string_view::npos && code.find("__global__") == std::string_view::npos) return {};
  const std::vector<Token> tokens = liveTokens(withoutComments(tokensOf(code)));
  const std::array<Evidence, 3> evidence = gatherEvidence(tokens);
  std::vector<size_t> starts;
  for (size_t at = 0; at < tokens.size(); ++at) {
    // The other platforms' keyword is a common word.
    const auto marksKernel = [&](const Clue& clue) {
      return clue.marksKernel && startsWith(Tokens(tokens).subspan(at), clue) &&
             (clue.platform == Cuda || evidence[static_cast<size_t>(clue.platform)].otherClues > 0);
    };
    if (std::ranges::any_of(clues, marksKernel) && startsDefinition(tokens, at))
      starts.push_back(tokens[at].beginIn(code));
  }
  return starts;
}

std::vector<std::string> includesOf(std::string_view text) {
  std::vector<std::string> names;
  for (size_t word = 0; (word = text.find("include", word + 1)) != std::string_view::npos;) {
    const size_t hash = text.find_last_not_of(" \t", word - 1), quote = text.find_first_not_of(" \t", word + 7);
    if (hash == std::string_view::npos || quote == std::string_view::npos || text[hash] != '#') continue;
    const size_t before = text.substr(0, hash).find_last_not_of(" \t\xEF\xBB\xBF");
    if ((before == std::string_view::npos || text[before] == '\n') && (text[quote] == '"' || text[quote] == '<'))
      names.emplace_back(text.substr(quote + 1, text.find_first_of("\">\n", quote + 1) - quote - 1));
  }
  return names;
}

} // namespace tilescope
