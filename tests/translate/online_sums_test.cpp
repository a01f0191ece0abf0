#include "tests/translate/translated.h"

#include <fmt/format.h>

namespace tilescope::test {
namespace {

using tile::Opcode;

/// A thread for each column, so that even a short one takes several tiles.
std::string sumAfterMaximum(const std::string& start, const std::string& step, const std::string& guard = "") {
  return fmt::format(R"(
    __global__ void k(const float* in, const float* weights, float* out, int rows, int columns) {{
      int c = blockIdx.x * blockDim.x + threadIdx.x;
      if (c >= columns) return;
      float m = {0}, sum = 0;
      for (int r = 0; r < rows; ++r) {{ float x = in[r * columns + c]; {2} m = fmaxf(m, x); }}
      for (int r = 0; r < rows; ++r) {{ float x = in[r * columns + c], w = weights[r]; {2} {1}; }}
      out[c] = sum; out[columns + c] = m; }})",
                     start, step, guard);
}

/// The columns: ordinary, rising steeply, -inf at first, all -inf, a NaN among leading -inf, one +inf, and all lowest.
std::string launchWithOddColumns() {
  constexpr int rows = 300;
  std::vector<std::string> elements;
  for (int row = 0; row < rows; ++row) {
    const std::string ordinary = std::to_string(row * 7 % 5), late = row < 280 ? "-Infinity" : ordinary;
    elements.insert(elements.end(), {ordinary, std::to_string(row - 100), late, "-Infinity", row == 1 ? "NaN" : late,
                                     row == 150 ? "Infinity" : ordinary, "-3.4028234e38"});
  }
  return fmt::format(R"({{"grid": 1, "args": {{"rows": {}, "columns": 7, "in": [{}]}}}})", rows,
                     fmt::join(elements, ", "));
}

int sweepsOf(const std::string& source) {
  return Translated(source, {64, 1, 1}, launchWithOddColumns()).count(Opcode::For);
}

TEST(OnlineSums, ShareTheSweepOfTheirMaximum) {
  for (const char* step :
       {"sum += expf(x - m)", "sum += w * exp2f((x - m) * 1.5f)", "sum += expf(x - m) / (2 + w * w)"})
    EXPECT_EQ(sweepsOf(sumAfterMaximum("-INFINITY", step)), 1) << step;
}

TEST(OnlineSums, KeepTheFloorOfTheMaximum) {
  for (const char* start : {"-1e30f", "2.5f"}) EXPECT_EQ(sweepsOf(sumAfterMaximum(start, "sum += expf(x - m)")), 1);
}

TEST(OnlineSums, AreZeroWithoutTerms) {
  for (const char* guard : {"if (r < 40 * c)", "if (x > -INFINITY)"})
    EXPECT_EQ(sweepsOf(sumAfterMaximum("-INFINITY", "sum += expf(x - m)", guard)), 1) << guard;
}

TEST(OnlineSums, NeedTermsProportionalToTheExponential) {
  for (const char* step :
       {"sum += (x - m) * expf(x - m)", "sum += expf(x - m) + 1", "sum += expf(w - m)", "sum += expf((x - m) * w * w)",
        "sum += exp2f((x - m) * -0.01f)", "sum += 1 / exp2f((x - m) * 0.01f)", "sum += expf(x - m) * expf(x - m)",
        "if (r < 40 * c) sum += expf(x - m)", "if (x < m) sum += expf(x - m)"})
    EXPECT_EQ(sweepsOf(sumAfterMaximum("-INFINITY", step)), 2) << step;
}

std::string attentionWith(const std::string& keys) {
  return fmt::format(R"(
    __global__ void k(const float* Q, const float* K, const float* V, float* O, int n, float scale) {{
      int row = blockIdx.x * 64 + threadIdx.x;
      if (row >= n) return;
      float o[16], m = -INFINITY, l = 0;
      for (int d = 0; d < 16; ++d) o[d] = 0;
      {} {{
        float s = 0;
        for (int d = 0; d < 16; ++d) s += Q[row * 16 + d] * K[j * 16 + d];
        s *= scale;
        float next = fmaxf(m, s), c = expf(m - next), p = expf(s - next);
        l = l * c + p;
        for (int d = 0; d < 16; ++d) o[d] = o[d] * c + p * V[j * 16 + d];
        m = next; }}
      for (int d = 0; d < 16; ++d) O[row * 16 + d] = o[d] / l; }})",
                     keys);
}

TEST(OnlineSums, AttentionMultipliesQueriesByKeysOnce) {
  const Translated attention(attentionWith("for (int j = 0; j < n; ++j)"));
  EXPECT_EQ(attention.count(Opcode::For), 1);
  EXPECT_EQ(attention.count(Opcode::Mma), 2);
}

TEST(OnlineSums, CausalAttentionLoadsTilesAndIgnoresLaterValues) {
  constexpr int tokens = 70;
  std::vector<std::string> values(size_t{tokens} * 16, "0.5");
  values[20 * 16 + 3] = "Infinity";
  values[41 * 16 + 5] = "NaN";
  values[size_t{69} * 16] = "-Infinity";
  const std::string launch =
      fmt::format(R"({{"grid": 2, "args": {{"n": {}, "V": [{}]}}}})", tokens, fmt::join(values, ", "));
  const Translated attention(attentionWith("for (int j = 0; j <= row; ++j)"), {64, 1, 1}, launch);
  // Two are in the sweep that only a NaN leads to.
  EXPECT_EQ(attention.count(Opcode::Mma), 4);
  EXPECT_EQ(attention.count(Opcode::Gather), 0);
}

} // namespace
} // namespace tilescope::test
