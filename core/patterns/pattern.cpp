#include "core/patterns/advice.h"
#include "core/patterns/matchers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilescope::patterns {
namespace {

/// An archetype, and those whose marks its kernels show as a matter of course: a softmax has two reductions in it.
struct Whole {
  std::string_view archetype;
  std::vector<std::string_view> parts;
};

/// No row is a part of a later one.
std::vector<Whole> wholes() {
  return {
      {"attention",
       {"fused", "normalization", "gemm", "convolution", "pooling", "sparse", "embedding", "kvcache", "rope",
        "quantization", "stencil", "scan", "reduction"}},
      {"fused",
       {"normalization", "convolution", "gemm", "stencil", "pooling", "quantization", "reduction", "elementwise"}},
      {"sorting",
       {"scan", "histogram", "embedding", "kvcache", "stencil", "normalization", "reduction", "elementwise"}},
      {"fft", {"rope", "scan", "stencil", "normalization", "reduction", "elementwise"}},
      {"convolution", {"gemm", "stencil", "pooling", "quantization", "reduction", "elementwise"}},
      {"sparse", {"gemm", "embedding", "histogram", "reduction", "elementwise"}},
      {"gemm", {"normalization", "pooling", "quantization", "stencil", "reduction", "elementwise"}},
      {"scan", {"normalization", "stencil", "pooling", "reduction", "elementwise"}},
      {"normalization", {"quantization", "pooling", "reduction", "elementwise"}},
      {"rope", {"kvcache", "embedding", "stencil", "elementwise"}},
      {"kvcache", {"embedding", "elementwise"}},
      {"quantization", {"reduction", "elementwise"}},
      {"embedding", {"histogram", "reduction", "elementwise"}},
      {"histogram", {"reduction", "elementwise"}},
      {"pooling", {"stencil", "reduction", "elementwise"}},
      {"stencil", {"reduction", "elementwise"}},
      {"reduction", {"elementwise"}},
  };
}

void yieldToWholes(std::vector<Match>& matches) {
  std::set<std::string_view> explained;
  for (const auto& [archetype, parts] : wholes()) {
    const auto whole = std::ranges::find(matches, archetype, &Match::archetype);
    if (whole == matches.end() || confidenceOf(*whole) < answerThreshold) continue;
    for (Match& part : matches)
      if (std::ranges::count(parts, part.archetype) > 0 && explained.insert(part.archetype).second)
        part.evidence.push_back(
            {"part_of_" + whole->archetype, -0.5, whole->evidence.front().range,
             "The " + whole->archetype + " pattern explains this evidence, and more of the kernel besides."});
  }
}

std::vector<Match> matchAll(const Traits& traits) {
  constexpr std::array matchers{matchElementwise, matchGemm,   matchReduction,   matchScan,      matchStencil,
                                matchHistogram,   matchSparse, matchConvolution, matchPooling,   matchNormalization,
                                matchAttention,   matchRope,   matchKvCache,     matchEmbedding, matchQuantization,
                                matchFft,         matchSorting};
  std::vector<Match> matches;
  matches.reserve(matchers.size() + 1);
  for (const auto matcher : matchers) matches.push_back(matcher(traits));
  weighProofs(matches, traits.proofs);
  matches.push_back(matchFused(traits, matches));
  return matches;
}

Recognition rank(std::vector<Match> matches) {
  std::erase_if(matches, [](const Match& match) { return match.evidence.empty(); });
  yieldToWholes(matches);
  for (Match& match : matches) match.confidence = confidenceOf(match);
  std::ranges::sort(matches, {}, [](const Match& match) { return std::pair(-match.confidence, match.archetype); });
  Recognition recognition;
  if (!matches.empty() && matches.front().confidence >= answerThreshold) {
    recognition.best = std::move(matches.front());
    matches.erase(matches.begin());
  }
  recognition.runnersUp = std::move(matches);
  return recognition;
}

} // namespace

bool weigh(Match& match, const simt::Op* at, std::string id, double weight, std::string text) {
  if (at) match.evidence.push_back({std::move(id), weight, userRange(at->origins), std::move(text)});
  return at != nullptr;
}

double confidenceOf(const Match& match) {
  double sum = 0;
  for (const Evidence& item : match.evidence) sum += item.weight;
  return sum > 0 ? std::min(std::round(sum * 100) / 100, 1.0) : 0;
}

const Evidence* findEvidence(const Match& match, std::string_view id) {
  const auto found = std::ranges::find(match.evidence, id, &Evidence::id);
  return found == match.evidence.end() ? nullptr : &*found;
}

Recognition recognise(const simt::Kernel& kernel, const Proofs& proofs) {
  try {
    const Traits traits(kernel, proofs);
    Recognition recognition = rank(matchAll(traits));
    recognition.diagnostics = adviseOn(recognition, traits);
    return recognition;
  } catch (const TooLarge&) {
    std::vector<Match> proved;
    weighProofs(proved, proofs);
    return rank(std::move(proved));
  }
}

Recognition recognise(const simt::Kernel& kernel) { return recognise(kernel, {}); }

} // namespace tilescope::patterns
