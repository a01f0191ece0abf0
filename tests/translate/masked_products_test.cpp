#include "tests/translate/translated.h"

#include <fmt/format.h>

namespace tilescope::test {
namespace {

using tile::Opcode;

constexpr Dim3 block{8, 8, 1};
constexpr int maskedMmas = 2; ///< One is in the sweep that only a NaN leads to.

std::string productUnder(const std::string& loop, const std::string& type = "float", const std::string& sum = "float") {
  return fmt::format(R"(#include <cuda_fp16.h>
    __global__ void k(const {1}* A, const {1}* B, {2}* C, int M, int N, int K) {{
      int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
      if (r >= M || c >= N) return;
      {2} sum = 0;
      {0} sum += ({2})A[r * K + k] * ({2})B[k * N + c];
      C[r * N + c] = sum; }})",
                     loop, type, sum);
}

/// Small integers, some of them zero, with an infinity or a NaN at each of `odd`.
std::string matrixWith(int count, const std::map<int, std::string>& odd) {
  std::vector<std::string> elements;
  elements.reserve(count);
  for (int at = 0; at < count; ++at) elements.push_back(odd.contains(at) ? odd.at(at) : std::to_string(at % 7 - 3));
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

/// Each odd value lies inside the mask for some results and outside it for others, and most results stay finite.
std::string launchWithOddValues() {
  constexpr int rows = 19, columns = 21, depth = 23;
  return fmt::format(
      R"({{"grid": [3, 3], "args": {{"M": {}, "N": {}, "K": {}, "A": {}, "B": {}}}}})", rows, columns, depth,
      matrixWith(rows * depth, {{2 * depth + 9, "NaN"}, {11 * depth + 10, "Infinity"}, {17 * depth + 5, "-Infinity"}}),
      matrixWith(depth * columns,
                 {{9 * columns + 1, "NaN"}, {7 * columns + 12, "Infinity"}, {12 * columns + 20, "-Infinity"}}));
}

const std::string everyStep = "for (int k = 0; k < K; ++k) ";

class MaskedProduct : public testing::TestWithParam<std::string> {};

TEST_P(MaskedProduct, RunsOnMmaAndLeavesOutInfinitiesAndNans) {
  for (const char* type : {"half", "float"}) {
    const Translated product(productUnder(GetParam(), type), block, launchWithOddValues());
    EXPECT_EQ(product.lifted.form, Form::Lifted);
    EXPECT_EQ(product.count(Opcode::Mma), maskedMmas);
  }
}

INSTANTIATE_TEST_SUITE_P(Masks, MaskedProduct,
                         testing::Values("for (int k = 0; k <= r; ++k)", "for (int k = 0; k < c; ++k)",
                                         everyStep + "if (k > r) continue; else", everyStep + "if (c <= k)",
                                         everyStep + "if (k >= r && k <= c)", everyStep + "if (k <= r && k > r - 5)",
                                         everyStep + "if (k <= r + K - M)",
                                         everyStep + "if ((float)A[r * K + k] != 0)"));

TEST(MaskedProducts, SweepSeveralTilesFromTheFirstWithWorkToTheLast) {
  const std::string launch = R"({"grid": [1, 19], "args": {"M": 150, "N": 3, "K": 161}})";
  for (const char* guard : {"if (k <= r)", "if (k >= r)", "if (r > k && r - 20 < k)", "if (k < 160 - r)",
                            "if (k >= 150 - 2 * r)", "if (k < (r / 16 + 1) * 16)", "if (k <= r * 7 % 150)"})
    EXPECT_EQ(Translated(productUnder(everyStep + guard), block, launch).count(Opcode::Mma), maskedMmas);
}

TEST(MaskedProducts, IntegersAreSummedOnce) {
  const Translated product(productUnder(everyStep + "if (k <= r)", "signed char", "int"), block);
  EXPECT_EQ(product.count(Opcode::Mma), 1);
  EXPECT_EQ(product.count(Opcode::For), 1);
}

// The arrays are as short as the source allows, so a view that went further would be rejected.
TEST(MaskedProducts, AnOperandHasAViewOnlyIfTheSourceReadsAllOfIt) {
  const std::string launch = R"({"grid": [2, 2], "args": {"M": 11, "N": 13, "K": 40}})";
  const auto loadsUnder = [&](const std::string& guard) {
    return Translated(productUnder(everyStep + guard), block, launch).count(Opcode::Load);
  };
  EXPECT_GT(loadsUnder("if (k <= r)"), 0);
  EXPECT_GT(loadsUnder("if (k < 2 * r - 3)"), 0);
  EXPECT_EQ(loadsUnder("if (k <= r && k < 2 * M - 3 * r)"), 0);
  EXPECT_EQ(loadsUnder("if (k <= r % 4)"), 0);
}

TEST(MaskedProducts, ATriangleIsLoadedWholeIfTheSourceReadsItsCorners) {
  const std::string launch = R"({"grid": [2, 2], "args": {"M": 11, "N": 13, "K": 40}})";
  const auto gathersUnder = [&](const std::string& loop) {
    return Translated(productUnder(loop, "half"), block, launch).count(Opcode::Gather);
  };
  EXPECT_EQ(gathersUnder("for (int k = 0; k <= r; ++k)"), 0);
  EXPECT_EQ(gathersUnder(everyStep + "if (k <= r)"), 0);
  EXPECT_GT(gathersUnder(everyStep + "if (k + r < K)"), 0);
}

} // namespace
} // namespace tilescope::test
