#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// `body` sees the global indices `x` and `y`.
std::string kernelWith(const std::string& parameters, const std::string& body) {
  return "__global__ void k(" + parameters +
         ") { int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n" + body + "}";
}

const std::string saxpy = kernelWith("int n, float a, const float* in, float* out", "if (x < n) out[x] += a * in[x];");

TEST(Inference, EndsASizeInsideTheLastBlock) {
  const Simulated result(saxpy, "{}");
  const int64_t blocks = result.after.grid[0];
  const int64_t n = result.scalar("n");
  EXPECT_GT(blocks, 2);
  EXPECT_GT(n, (blocks - 1) * 256);
  EXPECT_LT(n, blocks * 256);
  EXPECT_EQ(n % 2, 1);
  EXPECT_GT(std::ssize(result.array<float>("out")), n);
  EXPECT_LT(std::ssize(result.array<float>("out")), n + 16);
  EXPECT_TRUE(Simulated(saxpy, "{}").before == result.before);
}

TEST(Inference, KeepsAPitchInBytesAligned) {
  const Simulated result(kernelWith("char* out, int pitch, int w, int h",
                                    "if (x < w && y < h) *(float*)(out + y * pitch + 4 * x) = x;"
                                    "if (x == 0 && y < h) out[y * pitch + 4 * w] = 2;"),
                         R"({"block": [16, 16]})");
  EXPECT_EQ(result.scalar("pitch") % 4, 0);
  EXPECT_EQ(result.scalar("w") % 2, 1);
}

TEST(Inference, ShrinksSizesWhoseWorkGrowsQuickly) {
  const Simulated result(kernelWith("float* out, int n", R"(if (x >= n) return;
    for (int a = 0; a < n; ++a) for (int b = 0; b < n; ++b) for (int c = 0; c < n; ++c) out[x] += a * b - c;)"),
                         "{}");
  EXPECT_GT(result.scalar("n"), 8);
  EXPECT_LE(result.scalar("n"), 16);
}

TEST(Inference, GivesEachSizeItsOwnValue) {
  const Simulated result(kernelWith("const float* a, const float* b, float* c, int p, int q, int r", R"(
    if (y >= p || x >= q) return;
    float sum = 0;
    for (int i = 0; i < r; ++i) sum += a[y * r + i] * b[i * q + x];
    c[y * q + x] = sum;)"),
                         R"({"block": [16, 16]})");
  EXPECT_EQ((std::set{result.scalar("p"), result.scalar("q"), result.scalar("r")}).size(), 3);
  EXPECT_EQ(result.after.grid[0], result.scalar("q") / 16 + 1);
  EXPECT_EQ(result.after.grid[1], result.scalar("p") / 16 + 1);
  EXPECT_GT(result.scalar("r"), 16);
}

TEST(Inference, FitsUnguardedSizesToTheGrid) {
  const Simulated result("__global__ void k(float* out, const float* in, int w, int h) {"
                         "  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;"
                         "  for (int i = 0; i < 32; i += 8) out[x * h + y + i] = in[(y + i) * w + x]; }",
                         R"({"block": [32, 8]})");
  EXPECT_EQ(result.problems(), "");
  EXPECT_EQ(result.scalar("w"), 32 * result.after.grid[0]);
  EXPECT_EQ(result.scalar("h"), 32 * result.after.grid[1]);
  EXPECT_NE(result.scalar("w"), result.scalar("h"));
}

TEST(Inference, CompletesALaunchFile) {
  EXPECT_EQ(Simulated(saxpy, R"({"args": {"n": 1025}})").after.grid, (Dim3{5, 1, 1}));
  EXPECT_EQ(Simulated(saxpy, R"({"args": {"in": [1, 2, 3]}})").scalar("n"), 3);
  const Simulated sized(saxpy, R"json({"grid": "cdiv(n, 256) + 1", "args": {"in": {"count": "2 * n"}}})json");
  EXPECT_EQ(sized.after.grid[0], sized.scalar("n") / 256 + 2);
  EXPECT_EQ(sized.array<float>("in").size(), 2 * sized.scalar("n"));
}

TEST(Inference, TakesHintsFromALaunchSite) {
  const simt::Kernel kernel = test::kernelFrom(kernelWith("float* out, int threads, int n, int key", R"(
    extern __shared__ float s[];
    s[threadIdx.x] = out[x]; __syncthreads();
    if (x < n && key * key == 1369) out[x] = s[threads - 1 - threadIdx.x];)"));
  const LaunchHints hints{{std::nullopt, std::nullopt, 1 << 24, 37}, {-1, 0}};
  const Launch launch = inferLaunch(kernel, {{96, 1, 1}, {}, hints}).value();
  EXPECT_EQ(launch.arguments[1].bits, 96);
  EXPECT_LT(launch.arguments[2].bits, 10'000);
  EXPECT_EQ(launch.arguments[3].bits, 37);
  EXPECT_EQ(launch.sharedBytes, 96 * 4);
}

TEST(Inference, DoesNotShrinkARaceAway) {
  EXPECT_THAT(Simulated(kernelWith("float* out, int n", "if (x < n) *out += x;"), "{}").problems(), StartsWith("E300"));
}

TEST(Inference, TellsOfARaceThatSmallerSizesAvoid) {
  const Simulated result(
      kernelWith("float* out, int n", "for (int i = threadIdx.x; i < n; i += 256) out[blockIdx.x * 64 + i % 64] += i;"),
      "{}");
  EXPECT_EQ(result.problems(), "");
  EXPECT_THAT(result.before.caveat, HasSubstr("cause a data race"));
  EXPECT_EQ(Simulated(saxpy, "{}").before.caveat, "");
}

TEST(Inference, SaysWhyThereIsNoLaunch) {
  const auto launch = launchFrom(test::kernelFrom(kernelWith("float* out, float* in", "out[x] = in[x - 1];")), "{}");
  ASSERT_FALSE(launch);
  EXPECT_EQ(launch.error().kind, LaunchError::Kind::NotFound);
  EXPECT_THAT(launch.error().message, HasSubstr("reads in[-1]"));
}

TEST(Inference, StopsWhenAsked) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_EQ(inferLaunch(test::kernelFrom(saxpy), {}, source.get_token()).error().kind, LaunchError::Kind::Stopped);
}

struct Shape {
  std::string name;
  std::string block;
  std::string parameters;
  std::string body;
};

class InferenceOf : public testing::TestWithParam<Shape> {};

TEST_P(InferenceOf, RunsEveryOpAndWritesNumbers) {
  const Shape& shape = GetParam();
  const Simulated result(kernelWith(shape.parameters, shape.body), "{\"block\": [" + shape.block + "]}");
  SCOPED_TRACE(describeLaunch(result.kernel.parameters, result.before));
  EXPECT_EQ(result.problems(), "");
  EXPECT_EQ(result.run.opsRun, result.run.ops);
  EXPECT_FALSE(result.run.misaligned);
  EXPECT_GT(result.after.grid[0], 1);
  const Output output = outputOf(result.run, result.before, result.after);
  EXPECT_GT(output.changed, 30);
  EXPECT_EQ(output.notNumbers, 0);
}

INSTANTIATE_TEST_SUITE_P(
    All, InferenceOf,
    testing::Values(
        Shape{"GridStrideRoots", "64", "float* a, size_t n",
              "for (size_t i = x; i < n; i += gridDim.x * blockDim.x) a[i] = sqrtf(a[i]);"},
        Shape{"VectorRows", "32", "float* a, int c",
              "for (int i = 4 * threadIdx.x; i < c; i += 128) *(float4*)(a + blockIdx.x * c + i) = {1, 2, 3, 4};"},
        Shape{"Scatter", "64", "const int* to, float* a, int n", "if (x < n) a[to[x]] = x;"},
        Shape{"SharedTable", "64", "const int* key, int* out",
              "__shared__ int s[10]; if (threadIdx.x < 10) s[threadIdx.x] = x; __syncthreads(); out[x] = s[key[x]];"},
        Shape{"FloatBins", "64", "const float* a, int* h, int n, int bins, float low, float high",
              "if (x < n) atomicAdd(h + blockIdx.x * bins + (int)((a[x] - low) / (high - low) * bins), 1);"},
        Shape{"RowPointers", "64", "const int* p, const int* c, const float* v, float* out, int n",
              "if (x < n) for (int j = p[x]; j < p[x + 1]; ++j) out[j] = v[c[j]];"},
        Shape{"Radius", "64", "const float* a, float* out, int n, int r",
              "if (x >= r && x < n - r) for (int i = -r; i <= r; ++i) out[x] += a[x + i];"},
        Shape{"Pitch", "8, 8", "float* a, size_t pitch, int w, int h",
              "if (x < w && y < h) ((float*)((char*)a + y * pitch))[x] += 1;"},
        Shape{"NestedStrides", "4, 4", "float* a, int plane, int row", "a[blockIdx.z * plane + y * row + x] += 1;"},
        Shape{"Convolution", "8, 8", "const float* a, float* out, int h, int w, int k, int oh, int ow, int s, int pad",
              R"(if (x < ow && y < oh) for (int i = 0; i < k; ++i) for (int j = 0; j < k; ++j) {
                   int r = y * s - pad + i, c = x * s - pad + j;
                   if (r >= 0 && r < h && c >= 0 && c < w) out[y * ow + x] += a[r * w + c]; })"},
        Shape{
            "AllPairs", "256", "const float* q, float* out, int n, int d",
            R"(if (x < n) for (int j = 0; j < n; ++j) for (int i = 0; i < d; ++i) out[x] += q[x * d + i] * q[j * d + i];)"},
        Shape{"BoundedLocalArray", "32", "float* a, int d",
              "float v[8]; for (int i = 0; i < d; ++i) v[i] = a[x * d + i];"
              "for (int i = 0; i < d; ++i) a[x * d + i] = v[d - 1 - i];"},
        Shape{"ClampedReadsOfTheOutput", "32", "float* a, int c",
              R"(float* row = a + blockIdx.x * c;
                 for (int i = threadIdx.x; i < c; i += 128) for (int u = 0; u < 4; ++u) {
                   float v = row[min(c - 1, i + 32 * u)]; row[min(c - 1, i + 32 * u)] = 2 * v; })"}),
    [](const auto& test) { return test.param.name; });

} // namespace
} // namespace tilescope::sim
