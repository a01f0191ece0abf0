#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

TEST(Views, WeightsThatMemoryChoosesAreLoadedAsTiles) {
  const Translated gemm(R"(
    #include <cuda_fp16.h>
    __global__ void k(const half* a, const half* b, float* c, const int* expert, int m, int n, int k) {
      int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
      if (row >= m || column >= n) return;
      b += expert[blockIdx.z] * k * n;
      a += blockIdx.z * m * k;
      float sum = 0;
      for (int d = 0; d < k; ++d) sum += (float)a[row * k + d] * (float)b[d * n + column];
      c[(blockIdx.z * m + row) * n + column] = sum;
    })",
                        {16, 16, 1});
  EXPECT_EQ(gemm.count(Opcode::Mma), 1);
  EXPECT_EQ(gemm.count(Opcode::Load), 2);
  EXPECT_EQ(gemm.count(Opcode::Gather), 1) << "of the expert";
}

TEST(Views, ANegativeStrideGoesToTheGeneralKernel) {
  const Translated gemm(
      R"(
    __global__ void k(const float* a, const float* b, float* c, const int* start, int m, int n, int k, int pitch) {
      int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
      if (row >= m || column >= n) return;
      b += *start;
      float sum = 0;
      for (int d = 0; d < k; ++d) sum += a[row * k + d] * b[d * pitch + column];
      c[row * n + column] = sum;
    })",
      {16, 16, 1}, R"({"grid": [1, 1], "args": {"m": 5, "n": 7, "k": 9, "pitch": -7, "start": {"count": 1, "fill": 56},
                                              "b": {"count": 63, "uniform": [-1, 1]}}})");
  EXPECT_EQ(gemm.count(Opcode::Window), 1);
  ASSERT_NE(gemm.lifted.program.fallback, nullptr);
  EXPECT_EQ(gemm.lifted.program.fallback->role, "general");
}

TEST(Views, EachIndexIntoAnInputHasItsOwn) {
  const Translated gated(R"(
    __global__ void k(float* out, const float* in, int d) {
      int t = blockIdx.x;
      for (int i = threadIdx.x; i < d; i += blockDim.x) out[t * d + i] = in[t * 2 * d + i] * in[t * 2 * d + d + i];
    })");
  EXPECT_EQ(gated.count(Opcode::Load), 2);
  EXPECT_EQ(gated.count(Opcode::Gather), 0);
}

TEST(Views, SeveralBesideAGatherWouldBeSlower) {
  const Translated mixed(R"(
    __global__ void k(float* out, const float* in, const int* other, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = in[i] - in[other[i]];
    })");
  EXPECT_EQ(mixed.count(Opcode::Load), 1);
  EXPECT_EQ(mixed.count(Opcode::Gather), 2);
}

TEST(Views, ABaseFromMemoryIsGatheredUnlessThereIsAnMma) {
  const Translated copy(R"(
    __global__ void k(float* out, const float* in, const int* start, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) out[i] = 2 * in[*start + i];
    })");
  EXPECT_EQ(copy.count(Opcode::Window), 0);
  EXPECT_EQ(copy.count(Opcode::Gather), 2);
}

TEST(Views, TilesPastARowCountFromMemoryAreSkipped) {
  const Translated grouped(
      R"(
    __global__ void k(const float* a, const float* b, float* c, const int* rows, int m, int n, int k) {
      int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
      if (row >= rows[blockIdx.z] || column >= n) return;
      a += blockIdx.z * m * k;
      b += blockIdx.z * k * n;
      float sum = 0;
      for (int d = 0; d < k; ++d) sum += a[row * k + d] * b[d * n + column];
      c[(blockIdx.z * m + row) * n + column] = sum;
    })",
      {16, 16, 1},
      R"({"grid": [2, 5, 3], "args": {"m": 80, "n": 20, "k": 9, "rows": {"count": 3, "rule": "i * 35"}}})");
  EXPECT_EQ(grouped.count(Opcode::If), 1);
  EXPECT_GE(grouped.count(Opcode::Load), 1);
  EXPECT_EQ(grouped.count(Opcode::Store), 1);
}

} // namespace
} // namespace tilescope::test
