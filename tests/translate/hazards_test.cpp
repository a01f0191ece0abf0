#include "tests/translate/translated.h"

#include <fmt/format.h>
#include <tuple>

// Kernels that invite a wrong rewrite. Each is simulated beside both of its forms, on the launch that would show it.

namespace tilescope::test {
namespace {

std::string kernelWith(const std::string& parameters, const std::string& body) {
  return "__global__ void k(" + parameters + ") {\nint t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" + body +
         "}";
}

std::string launchWith(const std::string& arguments) { return R"({"grid": 1, "args": {)" + arguments + "}}"; }

TEST(EmptyLoop, StoresNothing) {
  const std::string launch = launchWith(R"("n": 0, "y": {"count": 4096, "fill": 7}, "done": {"count": 64, "fill": 0})");
  for (const char* loop : {"int end = i * 8 + 8; for (int j = end; j < end + 0; j++) y[j] = 0;",

                           "for (int j = 0; j < min(n, 1); j++) y[i * 8 + j] = 0;",
                           "for (int j = 0; j < n; j++) if (j < 1) y[i * 8 + j] = 0;",
                           "for (int j = 0; j < min(n, 4); j++) y[i * 8 + j / 4] = 0;"})
    std::ignore = Translated(
        kernelWith("float* y, int* done, int n", fmt::format("done[i] = 1; {} if (n > 9) y[i * 8 + 7] = 1;", loop)),
        {64, 1, 1}, launch);
}

TEST(LoopCounter, AStartPastTheEndDoesNotWrap) {
  const std::string launch = launchWith(R"("rows": 3, "n": 5, "first": [0, 2147483647, 2], "x": {"count": 15})");
  for (const char* type : {"int", "long long"}) {
    const Translated translated(
        kernelWith("const float* x, const int* first, float* y, int rows, int n", fmt::format(R"(
      if (i >= rows) return;
      float m = -INFINITY;
      for ({} j = max(first[i], 0); j < n; j++) m = fmaxf(m, x[i * n + j]);
      y[i] = m;)",
                                                                                              type)),
        {64, 1, 1}, launch);
    EXPECT_EQ(translated.lifted.form, Form::Lifted);
  }
}

TEST(LoopCounter, OneOf64BitsPassesTheLargestInt) {
  std::ignore = Translated(kernelWith("long long* y, int first, int count", R"(
    long long sum = 0;
    for (long long j = first; j < (long long)first + count; j++) sum += j >> 4;
    y[i] = sum + i;)"),
                           {64, 1, 1}, launchWith(R"("first": 2147483640, "count": 20)"));
}

TEST(LoopCounter, AClippedWindowIsNoLongerThanItsArray) {
  const Translated translated(kernelWith("const float* x, float* y, int n, int window", R"(
    if (i >= n) return;
    float s = 0;
    for (int j = max(0, i - window); j <= i; j++) s += x[j];
    y[i] = s;)"),
                              {64, 1, 1}, launchWith(R"("n": 50, "window": 1073741824)"));
  EXPECT_EQ(translated.lifted.form, Form::Lifted);
}

TEST(LoopCounter, AClippedWindowAtAPositionFromMemoryEndsWithItsLongestLane) {
  std::ignore = Translated(kernelWith("const float* x, const int* last, float* y, int window", R"(
    float s = 0;
    for (int j = max(0, last[i] - window); j < last[i]; j++) s += x[j];
    y[i] = s;)"),
                           {64, 1, 1}, launchWith(R"("window": 1073741824, "last": {"count": 64, "uniform": [0, 9]})"));
}

TEST(Overflow, ASumThatTheSourceSkipsSaysNothingOfAnother) {
  const std::string launch =
      launchWith(R"("n": 0, "a": {"count": 64, "fill": 2147483647}, "b": {"count": 64, "fill": 5})");
  for (const char* skipped :
       {"s = p <= INT_MAX - q ? p + q : 0;", "if (p <= INT_MAX - q) s = p + q;", "s = p <= INT_MAX - q && p + q > 9;",
        "for (int j = 0; j < n; j++) s ^= (p + q) ^ j;", "for (int j = 0; j < n; j++) y[i] ^= p + q;"})
    std::ignore = Translated(kernelWith("int* y, const int* a, const int* b, int n", fmt::format(R"(
      int p = max(a[i], 0), q = max(b[i], 0), s = 0;
      {}
      y[i] ^= s + ((unsigned)p + (unsigned)q > 0x7fffffffu ? 5 : 0);)",
                                                                                                 skipped)),
                             {64, 1, 1}, launch);
}

std::string warpSumAfter(const std::string& exit, int width) {
  return kernelWith("const float* x, float* out, int n", fmt::format(R"(
    if ({0}) return;
    float v = expf(x[i]);
    for (int by = {1} / 2; by > 0; by /= 2) v += __shfl_down_sync(~0u, v, by, {1});
    if (t % {1} == 0) out[i / {1}] = v;)",
                                                                     exit, width));
}

TEST(ExitedLanes, AddNothingToAShuffleSum) {
  for (const char* exit : {"i >= n", "t % 32 >= 20"})
    std::ignore =
        Translated(warpSumAfter(exit, 32), {64, 1, 1}, launchWith(R"("n": 40, "x": {"count": 64, "fill": 0})"));
}

TEST(ExitedLanes, WholeGroupsThatExitLeaveAReduction) {
  for (const int width : {32, 8}) {
    const Translated translated(warpSumAfter(fmt::format("i / {} >= n", width), width));
    EXPECT_EQ(translated.lifted.form, Form::Lifted) << width;
  }
}

TEST(StoreOrder, TheLastIterationOfAStrideLoopWins) {
  const std::string launch = R"({"grid": 2, "args": {"n": 1000, "cap": 256, "ring": {"count": 1000, "fill": 0}}})";
  for (const char* loop : {"for (int e = i; e < n; e += gridDim.x * blockDim.x)",
                           "if (blockIdx.x == 0) for (int e = t; e < n; e += blockDim.x)"})
    for (const char* slot : {"e % cap", "e - e / cap * cap", "e & (cap - 1)", "e < cap ? e : e - cap"})
      std::ignore = Translated(
          kernelWith("const float* x, float* ring, int n, int cap", fmt::format("{} ring[{}] = x[e];", loop, slot)),
          {64, 1, 1}, launch);
}

TEST(StoreOrder, StrideLoopsThatWriteEachElementOnceBecomeTheGrid) {
  for (const char* loops :
       {"for (int r = threadIdx.y; r < rows; r += 4) for (int c = threadIdx.x; c < cols; c += 8) {"
        "  float s = 0; for (int j = 0; j < (x[c] > 0); j++) s += x[j];  y[r * cols + c] = s; }",
        "if (threadIdx.y == 0) for (int e = t; e < rows * cols; e += 8) y[e / cols * (cols + 3) + e % cols] = x[e];"}) {
    const Translated translated(kernelWith("const float* x, float* y, int rows, int cols", loops), {8, 4, 1},
                                R"({"grid": 1})");
    const auto absorbs = [](const PassRecord& pass) { return pass.name == "stride loops" && pass.applied; };
    EXPECT_TRUE(std::ranges::any_of(translated.lifted.passes, absorbs)) << loops;
  }
}

TEST(StoreOrder, TwoStoresThatFillOneArrayKeepTheirOrder) {
  for (const char* array :
       {"__shared__ float all[32][33]; float *s = all[t], *other = all[31 - t];", "float s[33], *other = s;"})
    std::ignore = Translated(kernelWith("float* y, const float* x", fmt::format(R"({}
      for (int j = 0; j < 32; j++) {{ s[j] = x[i * 32 + j]; s[j + 1] = -1.f; }}
      __syncthreads();
      for (int j = 0; j < 33; j++) y[i * 33 + j] = other[j];)",
                                                                                array)),
                             {32, 1, 1});
}

TEST(Assert, DoesNotStopLifting) {
  const Translated lookup(kernelWith("const float* table, const int* ids, float* out, int rows, int n", R"(
    assert(rows > 0);
    if (i >= n) return;
    assert(ids[i] >= 0 && ids[i] < rows);
    out[i] = table[ids[i]];)"));
  EXPECT_EQ(lookup.lifted.form, Form::Lifted);
  EXPECT_EQ(lookup.count(tile::Opcode::Assert), 2);
  EXPECT_EQ(lookup.count(tile::Opcode::Store), 1);

  const Translated sum(kernelWith("const float* x, float* out, int cols", R"(
    __shared__ float s[64];
    float sum = 0;
    for (int j = t; j < cols; j += 64) { assert(x[blockIdx.x * cols + j] < 1e9f); sum += x[blockIdx.x * cols + j]; }
    s[t] = sum;
    for (int by = 32; by > 0; by /= 2) { __syncthreads(); if (t < by) s[t] += s[t + by]; }
    if (t == 0) out[blockIdx.x] = s[0];)"));
  EXPECT_EQ(sum.lifted.form, Form::Lifted);
  EXPECT_EQ(sum.count(tile::Opcode::Assert), 1);
  EXPECT_EQ(sum.count(tile::Opcode::Gather), 0);
}

TEST(Assert, InALoopWithNoIterationsDoesNotFail) {
  for (const char* loop : {"for (int j = 0; j < n; j++) { assert(n > 0); s += x[j]; }",
                           "for (int j = t; j < n; j += 64) { assert(n > 0); s += x[j]; }",
                           "for (int j = 0; j < 8; j++) if (j < n) { assert(n > 0); s += x[j]; }"})
    std::ignore =
        Translated(kernelWith("const float* x, float* y, int n", fmt::format("float s = i; {} y[i] = s;", loop)),
                   {64, 1, 1}, launchWith(R"("n": 0)"));
}

} // namespace
} // namespace tilescope::test
