#include "core/patterns/matchers.h"

#include <algorithm>
#include <cmath>

namespace tilescope::patterns {
namespace {

/// What follows from one proof.
struct Finding {
  std::string id;
  SourceRange range;
  std::string text;
  Match supported; ///< The archetype, with the variant to give it if the source shows none.
  std::vector<std::string_view> ruledOut;
};

Match* matchFor(std::vector<Match>& matches, std::string_view archetype) {
  const auto found = std::ranges::find(matches, archetype, &Match::archetype);
  return found == matches.end() ? nullptr : &*found;
}

/// The sum of the weights for the match.
double supportOf(const Match& match) {
  double sum = 0;
  for (const Evidence& item : match.evidence) sum += std::max(item.weight, 0.0);
  return sum;
}

std::vector<Finding> findingsOf(const Proofs& proofs, std::vector<Match>& matches) {
  if (!proofs.contraction) return {};
  Finding product{"lifted_contraction",
                  *proofs.contraction,
                  "Lifting proved that this sum multiplies the rows of one operand by the columns of another.",
                  {"gemm", "naive_gemm"},
                  {"stencil", "reduction", "pooling", "elementwise"}};
  const Match* convolution = matchFor(matches, "convolution");
  if (proofs.isOfMatrices)
    product.ruledOut.emplace_back("convolution");
  else if (convolution != nullptr && confidenceOf(*convolution) >= answerThreshold)
    product.supported = {"convolution"};
  if (!proofs.exponentialBetween) return {product};
  product.ruledOut.emplace_back("convolution");
  product.supported = {"gemm", "naive_gemm"};
  return {product,
          {"lifted_attention",
           *proofs.exponentialBetween,
           "Lifting proved that the exponentials of one matrix multiply are an operand of a second one.",
           {"attention", proofs.runningMaximum ? "flash_attention_v2" : "multi_head_attention"},
           {}}};
}

/// A proof makes up what the source's evidence lacks. Evidence that the kernel does more besides still counts.
void support(std::vector<Match>& matches, const Finding& finding) {
  Match* match = matchFor(matches, finding.supported.archetype);
  if (match == nullptr) match = &matches.emplace_back(finding.supported);
  if (match->evidence.empty()) *match = finding.supported;
  match->evidence.push_back(
      {finding.id, std::max(std::round(100 * (1 - supportOf(*match))) / 100, 0.0), finding.range, finding.text});
}

} // namespace

void weighProofs(std::vector<Match>& matches, const Proofs& proofs) {
  for (const Finding& finding : findingsOf(proofs, matches)) {
    support(matches, finding);
    for (const std::string_view archetype : finding.ruledOut)
      if (Match* match = matchFor(matches, archetype); match != nullptr && supportOf(*match) > 0)
        match->evidence.push_back({finding.id, -supportOf(*match), finding.range, finding.text});
  }
}

} // namespace tilescope::patterns
