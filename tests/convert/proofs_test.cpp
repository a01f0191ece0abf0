#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

patterns::Recognition patternOf(const std::string& text, ConvertOptions options = {}) {
  options.blocks = {{16, 16, 1}};
  options.check = false;
  return Converter().convert({text, "k.cu"}, options).kernels.at(0).pattern.value();
}

/// The line of the match's evidence with this id, or 0.
int lineOf(const patterns::Match& match, std::string_view id) {
  const auto found = std::ranges::find(match.evidence, id, &patterns::Evidence::id);
  return found == match.evidence.end() ? 0 : found->range.line;
}

patterns::Match matchFor(const patterns::Recognition& pattern, std::string_view archetype) {
  const auto found = std::ranges::find(pattern.runnersUp, archetype, &patterns::Match::archetype);
  return found == pattern.runnersUp.end() ? pattern.best : *found;
}

const std::string skewedGemm = R"(__global__ void k(const float *a, const float *b, float *c, int n) {
  __shared__ float tile[16][32];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  float sum = 0;
  for (int base = 0; base < n * 16; base += 16) {
    tile[y][y + x] = a[row * n * 16 + base + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile[y][y + k] * b[(base + k) * n * 16 + column];
    __syncthreads();
  }
  c[row * n * 16 + column] = sum;
})";

TEST(Proofs, AContractionOfMatricesIsAGemmAndRulesOutTheOthers) {
  const patterns::Recognition pattern = patternOf(skewedGemm);
  EXPECT_EQ(pattern.best.archetype, "gemm");
  EXPECT_EQ(lineOf(pattern.best, "lifted_contraction"), 8);
  const patterns::Match reduction = matchFor(pattern, "reduction");
  EXPECT_EQ(reduction.confidence, 0);
  EXPECT_EQ(lineOf(reduction, "lifted_contraction"), 8);
}

TEST(Proofs, AnInspectionOfTheFaithfulFormHasThemToo) {
  EXPECT_EQ(lineOf(patternOf(skewedGemm, {.form = Form::Faithful, .inspect = true}).best, "lifted_contraction"), 8);
}

TEST(Proofs, ABankOfFiltersIsAConvolutionButNoDepthwiseOne) {
  const patterns::Match best =
      patternOf(R"(__global__ void k(const float *x, const float *w, float *y, int n, int taps) {
    int i = blockIdx.x * 16 + threadIdx.x, f = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int t = 0; t < taps; ++t) sum += x[i + t] * w[f * taps + t];
    y[f * n + i] = sum;
  })")
          .best;
  EXPECT_EQ(best.variant, "conv_1d");
  EXPECT_EQ(lineOf(best, "lifted_contraction"), 4);
}

TEST(Proofs, AContractionWhoseRowsOverlapStaysAConvolution) {
  for (const std::string sum : {"for (int t = 0; t < 400; ++t) sum += x[i * 160 + t] * w[f * 400 + t];",
                                "for (int t = 0; t < taps; ++t) for (int c = 0; c < n; ++c) sum += x[(i + t) * n + c] "
                                "* w[(t * n + c) * 64 + f];"}) {
    const patterns::Match best =
        patternOf(R"(__global__ void k(const float *x, const float *w, float *y, int n, int taps) {
      int f = blockIdx.x * 16 + threadIdx.x, i = blockIdx.y * 16 + threadIdx.y;
      float sum = 0;
      )" + sum + "y[i * 64 + f] = sum; }")
            .best;
    EXPECT_EQ(best.variant, "conv_1d") << sum;
    EXPECT_EQ(lineOf(best, "lifted_contraction"), 4) << sum;
  }
}

std::string chained(const std::string& between) {
  return R"(__global__ void k(const float *q, const float *keys, const float *v, float *out, int n) {
    int i = blockIdx.y * 16 + threadIdx.y, e = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; ++j) {
      float s = 0;
      for (int d = 0; d < 64; ++d) s += q[i * 64 + d] * keys[j * 64 + d];
      float p = )" +
         between + R"(;
      sum += p * v[j * 64 + e];
    }
    out[i * 64 + e] = sum;
  })";
}

TEST(Proofs, TwoContractionsWithAnExponentialBetweenThemAreAttention) {
  const patterns::Match best = patternOf(chained("expf(s)")).best;
  EXPECT_EQ(best.archetype, "attention");
  EXPECT_EQ(lineOf(best, "lifted_attention"), 7);
}

TEST(Proofs, TheExponentialOfAnActivationProvesNoAttention) {
  const patterns::Recognition pattern = patternOf(chained("s / (1 + expf(-s))"));
  EXPECT_EQ(lineOf(pattern.best, "lifted_attention"), 0);
  EXPECT_EQ(lineOf(matchFor(pattern, "gemm"), "lifted_contraction"), 6);
}

} // namespace
} // namespace tilescope
