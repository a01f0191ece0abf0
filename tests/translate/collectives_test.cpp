#include "core/base/walk.h"
#include "core/convert/form_advice.h"
#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

/// `v` is the thread's input, or zero past the end.
std::string kernelWith(const std::string& body, const std::string& type = "int") {
  return "using T = " + type + R"(;
    __global__ void k(T* out, const T* in, int n) {
      __shared__ T s[128];
      int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
      T v = i < n ? in[i] : T(0);
      )" +
         body + "\n}";
}

constexpr Dim3 block{128, 1, 1};
const std::string staged = "s[t] = v; __syncthreads();";
const std::string tree = "for (int d = 64; d > 0; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); }";
const std::string warpSum = "for (int d = 16; d > 0; d >>= 1) v += __shfl_down_sync(~0u, v, d);";
const std::string addUp = "if (t == 0) atomicAdd(out, s[0]);";

class Reduction : public testing::TestWithParam<std::string> {};

TEST_P(Reduction, BecomesAReduction) {
  for (const char* type : {"int", "float"}) {
    const Translated reduction(kernelWith(GetParam(), type), block);
    EXPECT_EQ(reduction.lifted.form, Form::Lifted);
    EXPECT_GE(reduction.count(Opcode::Reduce), 1);
    EXPECT_FALSE(reduction.usesScratch());
  }
}

INSTANTIATE_TEST_SUITE_P(
    Spellings, Reduction,
    testing::Values(
        staged + tree + addUp, staged + tree + "if (t == 0) out[blockIdx.x] = s[0];",
        staged + tree + "if (i < n) out[i] = v - s[0];", staged + tree + "if (t == 0) out[blockIdx.x] = s[t] + 7;",
        "if (i < n) s[t] = in[i] * in[i]; else s[t] = 0; __syncthreads();" + tree + addUp,
        "s[t] = 0; if (i < n) s[t] = in[i]; __syncthreads();" + tree + addUp,
        "s[t] = v + 3; __syncthreads();" + tree + addUp,
        staged + "for (int d = 1; d < 128; d *= 2) { if (t % (2 * d) == 0) s[t] += s[t + d]; __syncthreads(); }" +
            addUp,
        staged +
            "for (unsigned d = 1; d < blockDim.x; d *= 2) { int j = 2 * d * t; if (j < blockDim.x) s[j] += s[j + d];"
            "__syncthreads(); }" +
            addUp,
        staged + "if (t == 0) { T sum = 0; for (int j = 0; j < 128; ++j) sum += s[j]; out[blockIdx.x] = sum; }",
        staged +
            "if (t < 64) s[t] += s[t + 64]; __syncthreads(); if (t < 32) { volatile T* w = s;"
            "for (int d = 32; d > 0; d /= 2) w[t] += w[t + d]; }" +
            addUp,
        staged + "for (int d = 64; d > 0; d /= 2) { if (t < d) s[t] = max(s[t], s[t + d]); __syncthreads(); }"
                 "if (t == 0) out[blockIdx.x] = s[0];",
        warpSum + "if (t % 32 == 0) atomicAdd(out, v);", warpSum + "if ((t & 31) == 0) out[i / 32] = v;",
        warpSum + "if (t % 32 == 0) s[t / 32] = v; __syncthreads(); if (t < 32) { v = t < 4 ? s[t] : T(0);" + warpSum +
            "if (t == 0) atomicAdd(out, v); }",
        "for (int d = 1; d < 32; d *= 2) v += __shfl_xor_sync(~0u, v, d); if (i < n) out[i] = v;",
        "for (int d = 4; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d, 8); if (i < n) out[i] = v;",
        warpSum + "v = __shfl_sync(~0u, v, 0); if (i < n) out[i] = v;",
        "if (blockIdx.x * 128 >= n) return;" + staged + tree + addUp,
        staged + tree + "__syncthreads(); if (t == 0) s[1] = s[0] * 2; __syncthreads(); if (i < n) out[i] = s[1];",
        "if (i < n) atomicAdd(out, in[i]);",
        "v = 0; for (int j = t; j < n; j += 128) v += in[j];" + staged + tree + "if (t == 0) out[blockIdx.x] += s[0];",
        "v = 0; for (int j = i; j < n; j += blockDim.x * gridDim.x) v += in[j];" + staged + tree + addUp));

class NearMiss : public testing::TestWithParam<std::string> {};

/// Evaluation may still find what it does compute, such as the sum of every second input, along axes of its own.
TEST_P(NearMiss, IsNoReductionOverTheThreads) {
  const Translated miss(kernelWith(GetParam()), block);
  const simt::Kernel& kernel = miss.lifted.lowered;
  EXPECT_EQ(liftingFinished(miss.lifted.passes), miss.wasEvaluated());
  walk(kernel.region, [&](const simt::Op& op) {
    if (op.code == simt::Opcode::Reduce) EXPECT_TRUE(miss.wasEvaluated());
  });
}

INSTANTIATE_TEST_SUITE_P(
    Spellings, NearMiss,
    testing::Values(
        staged + "for (int d = 64; d > 1; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); }" + addUp,
        staged + "for (int d = 64; d > 0; d /= 2) { if (t < d) s[t] -= s[t + d]; __syncthreads(); }" + addUp,
        staged + "for (int d = 64; d > 0; d /= 2) { if (t < d && v > 3) s[t] += s[t + d]; __syncthreads(); }" + addUp,
        staged + "if (t == 0) s[0] += s[1]; __syncthreads();" + tree + addUp,
        staged + tree + "if (t < 2) out[2 * blockIdx.x + t] = s[t];", warpSum + "if (i < n) out[i] = v;",
        warpSum + "if (t % 32 == 1) atomicAdd(out, v);"));

TEST(Collectives, ASumOverAnOddBlockLeavesPaddingOut) {
  const Translated sum(kernelWith("s[t] = v + 5; __syncthreads(); if (t == 0) { T sum = 0;"
                                  "for (int j = 0; j < 48; ++j) sum += s[j]; out[blockIdx.x] = sum; }"),
                       {48, 1, 1});
  EXPECT_EQ(sum.count(Opcode::Reduce), 1);
}

TEST(Collectives, TheMaximumOfNothingButNanIsNan) {
  const std::string peak = "for (int d = 16; d > 0; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));"
                           "if (i < n) out[i] = v != v ? 1 : 2;";
  const auto keepsNan = [](const Translated& maximum) {
    const std::vector<tile::Op>& ops = maximum.lifted.program.region.ops;
    return std::ranges::any_of(ops, &tile::Op::keepsNan);
  };
  EXPECT_TRUE(keepsNan(Translated(kernelWith("v = t < 32 ? NAN : v;" + peak, "float"), block)));
  EXPECT_FALSE(keepsNan(Translated(kernelWith("v = fmaxf(-1e30f, t < 32 ? NAN : v);" + peak, "float"), block)));
}

TEST(Collectives, AWarpScanIsAScan) {
  const Translated scan(kernelWith("for (int d = 1; d < 32; d *= 2) { T u = __shfl_up_sync(~0u, v, d);"
                                   "if (t % 32 >= d) v += u; } if (i < n) out[i] = v;"),
                        block);
  EXPECT_EQ(scan.count(Opcode::Scan), 1);
}

TEST(Collectives, EachRowOfABlockIsReducedApart) {
  const Translated rows(R"(__global__ void k(int* out, const int* in) {
    __shared__ int s[4][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.x * 4 + y;
    s[y][x] = in[row * 16 + x];
    for (int d = 8; d > 0; d /= 2) { __syncthreads(); if (x < d) s[y][x] += s[y][x + d]; }
    if (x == 0) out[row] = s[y][0]; })",
                        {16, 4, 1});
  EXPECT_EQ(rows.count(Opcode::Reduce), 1);
  EXPECT_EQ(rows.count(Opcode::Store), 1);
}

TEST(Collectives, AStridedSumLosesItsLoop) {
  const Translated sum(
      kernelWith("v = 0; for (int j = i; j < n; j += blockDim.x * gridDim.x) v += in[j];" + staged + tree + addUp),
      block);
  EXPECT_EQ(sum.count(Opcode::For) + sum.count(Opcode::While), 0);
  EXPECT_EQ(sum.count(Opcode::Load), 1);
}

TEST(Collectives, AnAtomicOfAConstantCountsEveryThreadOfEveryBlock) {
  const Translated count("__global__ void k(int* out) { atomicAdd(out, 1); }", {6, 5, 2}, R"({"grid": [3, 2, 2]})");
  EXPECT_EQ(count.count(Opcode::Atomic), 1);
}

} // namespace
} // namespace tilescope::test
