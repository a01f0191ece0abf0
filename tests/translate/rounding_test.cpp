#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

Translated productWith(const std::string& type, const std::string& step) {
  return Translated("#include <cuda_fp16.h>\nusing T = " + type + R"(;
    __global__ void k(const T* A, const T* B, float* C, int M, int N, int K) {
      int r = blockIdx.y * 8 + threadIdx.y, c = blockIdx.x * 8 + threadIdx.x;
      if (r >= M || c >= N) return;
      float sum = 0;
      for (int k = 0; k < K; ++k) { float a = A[r * K + k], b = B[k * N + c]; sum = )" +
                        step + R"(; }
      C[r * N + c] = sum; })",
                    {8, 8, 1});
}

TEST(Rounding, AnFmaInALoopIsStillAMatrixMultiply) {
  EXPECT_EQ(productWith("float", "fmaf(a, b, sum)").count(Opcode::Mma), 1);
}

TEST(Rounding, UnfusedProductsMakeAMatrixMultiplyOnlyIfTheyAreExact) {
  const std::string step = "__fadd_rn(sum, __fmul_rn(a, b))";
  EXPECT_EQ(productWith("half", step).count(Opcode::Mma), 1);
  const Translated floats = productWith("float", step);
  EXPECT_EQ(floats.lifted.form, Form::Lifted);
  EXPECT_EQ(floats.count(Opcode::Mma), 0);
  EXPECT_GE(floats.count(Opcode::Rounded), 1);
}

TEST(Rounding, ASumThroughUnfusedAddsIsAReduction) {
  const Translated sum(R"(__global__ void k(const float* x, float* out, int n) {
    float s = 0;
    for (int j = threadIdx.x; j < n; j += 32) s = __fadd_rn(s, x[blockIdx.x * n + j]);
    for (int d = 16; d > 0; d /= 2) s = __fadd_rn(s, __shfl_xor_sync(~0u, s, d));
    if (threadIdx.x == 0) out[blockIdx.x] = s; })",
                       {32, 1, 1});
  EXPECT_EQ(sum.lifted.form, Form::Lifted);
  EXPECT_EQ(sum.count(Opcode::Reduce), 1);
}

} // namespace
} // namespace tilescope::test
