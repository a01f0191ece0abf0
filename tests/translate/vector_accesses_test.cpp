#include "tests/translate/translated.h"

#include "core/base/walk.h"
#include "core/tile/ir/alignment.h"
#include "core/tile/ir/bounds_checks.h"

#include <numeric>

namespace tilescope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using tile::Opcode;

std::vector<std::string> alignmentsOf(const Translated& kernel) {
  std::vector<std::string> names;
  for (const tile::Argument& argument : kernel.lifted.program.arguments)
    if (tile::alignedSize(argument.size)) names.push_back(argument.name);
  return names;
}

/// How many gathers and scatters have a tile of this rank.
int countOfRank(const Translated& kernel, size_t rank) {
  int count = 0;
  const tile::Program& program = kernel.lifted.program;
  walk(program.region, [&](const tile::Op& op) {
    count += accessesElements(op.code) && program.typeOf(op.operands.front()).shape.size() == rank ? 1 : 0;
  });
  return count;
}

int countUnchecked(const Translated& kernel) {
  int count = 0;
  walk(kernel.lifted.program.region, [&](const tile::Op& op) { count += checksBounds(op) ? 0 : 1; });
  return count;
}

Translated rowNorm(const std::string& guard) {
  return Translated(R"(__global__ void k(const float* x, float* y, int n) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float v = )" + guard +
                        R"( ? x[i] : 0, sum = v * v;
    for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
    if ()" + guard + ") y[i] = v * sum; }",
                    {32, 1, 1});
}

TEST(Alignment, IsTheGreatestCommonDivisorWith16) {
  for (const int64_t size : {-24, -1, 0, 1, 2, 12, 40, 48, 4097, 1 << 30})
    EXPECT_EQ(tile::alignmentOf(LaunchExpr::constant(size)), LaunchExpr::constant(std::gcd(size, 16)));
}

TEST(Alignment, IsPassedForTheBoundOfAMask) {
  EXPECT_THAT(alignmentsOf(rowNorm("i < n")), ElementsAre("n_alignment"));
  EXPECT_THAT(alignmentsOf(rowNorm("n > i")), ElementsAre("n_alignment"));
}

TEST(Alignment, IsLeftOutWhereAMaskSplitsVectorsAnyway) {
  EXPECT_THAT(alignmentsOf(rowNorm("i < n && i != 5")), IsEmpty());
  EXPECT_THAT(alignmentsOf(rowNorm("i + 1 < n")), IsEmpty());
}

TEST(FlatIndex, ARemainderInAnIndexBecomesColumns) {
  for (const std::string column : {"i % c", "i - i / c * c", "i % (t * c) % c"}) {
    const Translated lookup(R"(__global__ void k(const short* table, short* out, int b, int t, int c) {
      int i = blockIdx.x * 64 + threadIdx.x;
      if (i < b * t * c) out[i] = table[i / c % t * 2 * c + )" +
                            column + "]; }");
    EXPECT_EQ(countOfRank(lookup, 2), 2) << column;
  }
}

TEST(FlatIndex, StaysFlatIfNoAccessGains) {
  const Translated scale(R"(__global__ void k(const short* x, const short* s, short* y, int n, int c) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) y[i] = x[i] * s[i / c]; })");
  EXPECT_EQ(scale.count(Opcode::Store), 1);
  EXPECT_EQ(countOfRank(scale, 2), 0);
}

TEST(ShortRuns, AreStoredAsOneVector) {
  const Translated unpack(R"(__global__ void k(const unsigned* q, short* y, int rows, int columns) {
    int column = blockIdx.x * 64 + threadIdx.x, row = blockIdx.y;
    if (column >= columns) return;
    unsigned word = q[row * columns + column];
    for (int i = 0; i < 8; ++i) y[(row * columns + column) * 8 + i] = word >> 4 * i & 15; })");
  EXPECT_EQ(unpack.count(Opcode::For), 0);
  EXPECT_EQ(unpack.count(Opcode::Scatter), 1);
  EXPECT_GE(countOfRank(unpack, 2) + countOfRank(unpack, 3), 1);
}

Translated rowsWith(const std::string& counter, const std::string& step) {
  return Translated("__global__ void k(const " + counter + R"(* starts, const float* v, float* y, int rows) {
      int row = blockIdx.x * 64 + threadIdx.x;
      if (row >= rows) return;
      float r = 1;
      int at = -1;
      for ()" + counter +
                        " j = starts[row], end = starts[row + 1]; j < end; ++j) { " + step + R"( }
      y[row] = r + at; })",
                    {64, 1, 1}, R"json({"format": 1, "grid": [2], "block": [64], "args": {"rows": 100,
                      "starts": {"count": 101, "rule": "i * 40 + random(75)"},
                      "v": {"count": 4100, "uniform": [-2, 2]}, "y": {"count": 100, "fill": 0}}})json");
}

TEST(RaggedRows, AreReducedAChunkAtATime) {
  for (const char* counter : {"int", "unsigned", "size_t", "long long"})
    for (const char* step : {"r += v[j];", "r = fmaxf(r, v[j]);", "if (v[j] > r) { r = v[j]; at = j; }"}) {
      const Translated rows = rowsWith(counter, step);
      ASSERT_NE(rows.lifted.program.fallback, nullptr) << counter << ' ' << step;
      EXPECT_EQ(rows.lifted.program.fallback->role, "short_rows");
      EXPECT_GE(countOfRank(rows, 2), 1) << counter << ' ' << step;
    }
}

TEST(RaggedRows, KeepTheirOrderIfItMatters) { EXPECT_EQ(countOfRank(rowsWith("int", "r = r / 2 + v[j];"), 2), 0); }

TEST(BoundsChecks, AreDroppedWhereAMaskKeepsAGatherToWhatTheSourceReads) {
  const Translated filter(R"(__global__ void k(const float* x, float* y, int n, int taps) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int t = 0; t < taps; ++t) sum += x[i + t];
    y[i] = sum; })");
  EXPECT_EQ(countUnchecked(filter), 1);
}

TEST(BoundsChecks, StayOnAnIndexFromMemory) {
  const Translated lookup(R"(__global__ void k(const int* ids, const float* table, float* y, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int t = 0; t < 20; ++t) sum += table[ids[i] * 20 + t];
    y[i] = sum; })");
  EXPECT_GE(lookup.count(Opcode::Gather), 1);
  EXPECT_EQ(countUnchecked(lookup), 0);
}

} // namespace
} // namespace tilescope::test
