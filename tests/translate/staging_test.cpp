#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

const std::string plane = R"({"grid": [3, 3], "args": {"w": 21, "h": 19,
  "in": {"count": 576, "uniform": [-2, 2]}, "out": {"count": 576}}})";

Translated onPlane(const std::string& body, Dim3 block) {
  return Translated("__global__ void k(const float* in, float* out, int w, int h) {"
                    "int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * 8, y0 = blockIdx.y * 8;" +
                        body + "}",
                    block, plane);
}

class Transpose : public testing::TestWithParam<std::string> {};

TEST_P(Transpose, BecomesAPermute) {
  const Translated transpose = onPlane(GetParam() + R"(__syncthreads();
    for (int j = ty; j < 8; j += 4) if (y0 + tx < h && x0 + j < w) out[(x0 + j) * h + y0 + tx] = s[AT(tx, j)];)",
                                       {8, 4, 1});
  EXPECT_EQ(transpose.lifted.form, Form::Lifted);
  EXPECT_EQ(transpose.count(Opcode::Permute), 1);
  EXPECT_EQ(transpose.count(Opcode::Gather), 0);
}

const std::string fill = "__shared__ float s[72]; for (int j = ty; j < 8; j += 4) if (x0 + tx < w && y0 + j < h) "
                         "s[AT(j, tx)] = in[(y0 + j) * w + x0 + tx];";

INSTANTIATE_TEST_SUITE_P(
    Spellings, Transpose,
    testing::Values(
        "\n#define AT(r, c) (r) * 9 + (c)\n" + fill, "\n#define AT(r, c) (c) * 8 + (r)\n" + fill,
        "\n#define AT(r, c) (r) * 9 + (c)\n __shared__ float s[72]; for (int e = ty * 8 + tx; e < 64; e += 32) {"
        "int r = e / 8, c = e % 8; s[AT(r, c)] = x0 + c < w && y0 + r < h ? in[(y0 + r) * w + x0 + c] : 0; }"));

const std::string line =
    R"({"grid": [3], "args": {"n": 180, "in": {"count": 180, "uniform": [-2, 2]}, "out": {"count": 180}}})";

Translated onLine(const std::string& body) {
  return Translated("__global__ void k(const float* in, float* out, int n) { __shared__ float s[66];"
                    "int t = threadIdx.x, g = blockIdx.x * 64 + t;" +
                        body + "}",
                    {64, 1, 1}, line);
}

const std::string centre = "s[t + 1] = g < n ? in[g] : 0;";

TEST(Stencils, AHaloThatAgreesLeavesOneLoadForEachPoint) {
  const Translated stencil = onLine(centre + R"(
    if (t == 0) s[0] = g > 0 ? in[g - 1] : 0;
    if (t == 63) s[65] = g + 1 < n ? in[g + 1] : 0;
    __syncthreads();
    if (g < n) out[g] = s[t] - 2 * s[t + 1] + s[t + 2];)");
  EXPECT_EQ(stencil.lifted.form, Form::Lifted);
  EXPECT_EQ(stencil.count(Opcode::Gather) + stencil.count(Opcode::Load), 3);
}

TEST(Stencils, AHaloThatDiffersKeepsItsOwnValues) {
  const Translated shift =
      onLine("s[t + 1] = in[min(g, n - 1)]; if (t == 0) s[0] = 7; __syncthreads(); if (g < n) out[g] = s[t];");
  EXPECT_FALSE(shift.usesScratch());
  EXPECT_EQ(shift.count(Opcode::Load), 0) << "a view would reach before the array";
}

TEST(Staging, ASlotThatAnEarlierIterationMayHaveWrittenStaysInMemory) {
  const Translated stale = onLine(R"(float sum = 0; s[t] = 1; __syncthreads();
    for (int r = 0; r < n / 60; ++r) { if (in[r * 60 + t % 60] > 0) s[t] = r; __syncthreads(); sum += s[63 - t]; __syncthreads(); }
    if (g < n) out[g] = sum;)");
  EXPECT_TRUE(stale.usesScratch());
}

TEST(Staging, TheDataMayPickTheSlotThatIsReadButNotTheOneThatIsWritten) {
  EXPECT_FALSE(onLine(centre + "__syncthreads(); if (g < n) out[g] = s[in[g] > 0 ? 1 : t + 1];").usesScratch());
  const Translated picked = onLine("s[in[0] > 0 ? t : 63 - t] = t; __syncthreads(); if (g < n) out[g] = s[t];");
  EXPECT_TRUE(picked.usesScratch());
  EXPECT_THAT(picked.lifted.passes.back().reason, testing::HasSubstr("wrote the element of 's'"));
}

TEST(Scans, AnExclusiveFloatScanIsNoSubtraction) {
  const Translated scan = onLine(R"(s[t] = g < n ? in[g] : 0; __syncthreads();
    for (int d = 1; d < 64; d *= 2) { float v = t >= d ? s[t - d] : 0; __syncthreads(); s[t] += v; __syncthreads(); }
    if (g < n) out[g] = t > 0 ? s[t - 1] : 0;)");
  EXPECT_EQ(scan.lifted.form, Form::Lifted);
  EXPECT_EQ(scan.count(Opcode::Scan), 1);
}

TEST(Staging, ASlotWhoseWriterHasLeftKeepsItsOlderValue) {
  for (const char* fill : {"s[(t + 1) % 8] = 0;", "for (int k = t; k < 8; k += 4) s[k] = 0;"}) {
    const Translated stale(std::string(R"(__global__ void k(int* out, int m) {
      __shared__ int s[8];
      int t = threadIdx.x, h = 1;
      s[t] = t + 1; s[t + 4] = t + 5;
      __syncthreads();
      if (t == 2) return;
      for (int r = 0; r < m; ++r) { )") +
                               fill + R"( __syncthreads(); h = h * 31 ^ s[3 - t / 2]; __syncthreads(); }
      out[t] = h; })",
                           {4, 1, 1}, R"({"grid": 1, "args": {"m": 2}})");
    EXPECT_TRUE(stale.usesScratch()) << fill;
  }
}

TEST(Staging, ABlockWithAHaloOfThreadsLosesItsShape) {
  const Translated blur(R"(__global__ void k(const int* in, int* out, int n) {
    __shared__ int s[16];
    int t = threadIdx.x, i = blockIdx.x * 14 + t - 1;
    s[t] = i >= 0 && i < n ? in[i] : 0;
    __syncthreads();
    if (t >= 1 && t < 15 && i < n) out[i] = s[t - 1] + 2 * s[t] + s[t + 1]; })",
                        {16, 1, 1});
  EXPECT_EQ(blur.count(tile::Opcode::Store), 1);
}

TEST(Staging, ElementsThatEachTileOfKeysUpdatesAreCarried) {
  const Translated rescaled(R"(__global__ void k(const float* q, const float* keys, float* out, int n) {
    __shared__ float s[8];
    int t = threadIdx.x;
    for (int j = 0; j < n / 8; ++j) {
      s[t] = keys[j * 8 + t];
      __syncthreads();
      for (int i = 0; i < n / 8; ++i) {
        float sum = 0;
        for (int y = 0; y < 8; ++y) sum += fabsf(q[i * 8 + t] - s[y]);
        out[i * 8 + t] = out[i * 8 + t] * 0.5f + sum; }
      __syncthreads(); } })",
                            {8, 1, 1}, R"({"grid": 1, "args": {"n": 24}})");
  EXPECT_EQ(rescaled.count(tile::Opcode::Sync), 0);
}

Translated ofWindow(const std::string& body) {
  return Translated(R"(__global__ void k(const float* x, float* y, int n, int r) {
      __shared__ float s[128];
      int t = threadIdx.x, first = blockIdx.x * 32;
      float sum = 0;)" + body +
                        "y[first + t] = sum; }",
                    {32, 1, 1}, R"({"grid": [3], "args": {"n": 96, "r": 5, "x": {"count": 400, "uniform": [-1, 1]}}})");
}

TEST(Staging, AWriterIsFoundAtRunTime) {
  for (const char* body : {
           R"(if (t >= 32 - r) s[t - 32 + r] = first + t < 32 ? 0 : x[first + t - 32];
              s[r + t] = x[first + t] * 2;
              if (t < r) s[32 + r + t] = first + t + 32 < n ? x[first + t + 32] : 0;
              __syncthreads(); for (int j = 0; j <= 2 * r; ++j) sum += s[t + j] * j;)",
           R"(for (int i = t; i < 32 + r; i += 32) if (first + i < n) s[i] = x[first + i];
              __syncthreads(); if (first + t + r < n) for (int j = 0; j < r; ++j) sum += fabsf(s[t + j] - 1);)",
           R"(s[2 * t] = x[first + t]; s[2 * t + 1] = x[first + t + 100];
              __syncthreads(); for (int j = blockIdx.x == 1 ? t : 0; j < min(r * 5, 32); ++j) sum += s[2 * j + 1] / s[2 * j];)",
           R"(s[t] = x[t]; __syncthreads(); if (t < r) s[t + r] = -x[t]; __syncthreads(); sum = s[(t * r) & 31];)"})
    EXPECT_FALSE(ofWindow(body).usesScratch()) << body;
}

TEST(Staging, ASlotThatMayHoldAnEarlierIterationStaysInScratch) {
  EXPECT_TRUE(ofWindow(R"(for (int base = 0; base < n - r; base += 32) {
      if (base + t < n - r) s[t] = x[base + t];
      __syncthreads(); sum += s[(t * r) & 31]; __syncthreads(); })")
                  .usesScratch());
}

TEST(Staging, StoresAreOrderedByDistancesThatAreComputedBetweenThem) {
  const Translated kernel(R"(__global__ void k(const float* x, float* y, int n) {
      int i = blockIdx.x * 64 + threadIdx.x; if (i >= n / 4) return;
      y[i] = x[i]; y[i + n / 4] = x[i] + 1; y[i + n / 2] = x[i] + 2; })");
  EXPECT_EQ(kernel.lifted.form, Form::Lifted);
}

} // namespace
} // namespace tilescope::test
