#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using testing::HasSubstr;

KernelResult converted(const std::string& text, int threads, Form form = Form::Lifted) {
  return Converter().convert({text, "k.cu"}, {.blocks = {{threads, 1, 1}}, .form = form, .check = false}).kernels.at(0);
}

/// The message of the kernel's W204, or "lifted".
std::string outcomeOf(const std::string& text, int threads = 32) {
  const KernelResult kernel = converted(text, threads);
  EXPECT_TRUE(kernel.isConverted());
  EXPECT_EQ(std::ranges::count(kernel.diagnostics, "W204", &Diagnostic::code), kernel.form == Form::Lifted ? 0 : 1);
  const auto warning = std::ranges::find(kernel.diagnostics, "W204", &Diagnostic::code);
  return warning == kernel.diagnostics.end() ? std::string(kernel.outcome()) : warning->message;
}

const std::string pointerChase = R"(__global__ void k(const int *next, int *out) {
  int at = threadIdx.x;
  while (next[at] > at) at = next[at];
  out[threadIdx.x] = at;
})";

TEST(Form, AKernelThatIsNotLiftedGetsTheLineAndTheReasonWithoutAnInspection) {
  EXPECT_THAT(outcomeOf(pointerChase), HasSubstr("line 3"));
}

TEST(Form, TheFaithfulFormGetsNoWarningIfItWasAskedFor) {
  const KernelResult kernel = converted(pointerChase, 32, Form::Faithful);
  EXPECT_EQ(kernel.form, Form::Faithful);
  EXPECT_THAT(kernel.diagnostics, testing::IsEmpty());
}

TEST(Form, ASyncIsNotLifted) {
  EXPECT_THAT(outcomeOf(R"(__global__ void k(float *v, int j) {
    int i = blockIdx.x * 32 + threadIdx.x, partner = i ^ j;
    if (partner <= i) return;
    float mine = v[i], theirs = v[partner];
    v[i] = theirs;
    v[partner] = mine;
  })"),
              HasSubstr("line 5 needs a sync"));
}

std::string butterfly(const std::string& step) {
  return R"(__global__ void k(const float *x, float *y) {
    int lane = threadIdx.x;
    float a = x[blockIdx.x * 32 + lane], b = a * a;
    for (int bit = 16; bit; bit >>= 1) { float c = __shfl_xor_sync(~0u, a, bit), d = __shfl_xor_sync(~0u, b, bit); )" +
         step + R"( }
    y[blockIdx.x * 32 + lane] = a - b;
  })";
}

TEST(Form, AButterflyThatMergesIsAReductionAndMustBeOneOperation) {
  EXPECT_EQ(outcomeOf(butterfly("a += c; b = fmaxf(b, d);")), "lifted");
  for (const char* step : {"a = hypotf(a, c); b += d;", "a = a * d + c * b; b *= d;", "if (d > b) { a = c; b = d; }"})
    EXPECT_THAT(outcomeOf(butterfly(step)), HasSubstr("line 4 combines the values of threads step by step")) << step;
}

TEST(Form, TheExchangesOfASortOrATransformAreNoReduction) {
  for (const char* step :
       {"a = lane & bit ? c - a : a + c; b = lane & bit ? d - b : b + d;",
        "a = lane & bit ? fmaxf(a, c) : fminf(a, c);", "if ((c < a) != bool(lane & bit)) { a = c; b = d; }"})
    EXPECT_EQ(outcomeOf(butterfly(step)), "lifted") << step;
}

TEST(Form, AVectorIsOneAccess) {
  EXPECT_EQ(outcomeOf(R"(__global__ void k(const float4 *x, float4 *y) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float4 v = x[i];
    y[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  })"),
            "lifted");
  EXPECT_THAT(outcomeOf(R"(__global__ void k(const float *x, float *y, int pitch) {
    float4 v = *(const float4 *)(x + blockIdx.x * pitch + 4 * threadIdx.x);
    y[blockIdx.x * 32 + threadIdx.x] = v.x * v.y - v.z / v.w;
  })"),
              HasSubstr("line 2 accesses each component of a vector of 'x' by itself"));
}

TEST(Form, AVectorIsNotTakenApartToDoTheSameToEachComponent) {
  EXPECT_THAT(outcomeOf(R"(__global__ void k(const float4 *x, float *a, float *b, float *c, float *d) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float4 v = x[i];
    a[i] = expf(v.x), b[i] = expf(v.y), c[i] = expf(v.z), d[i] = expf(v.w);
  })"),
              HasSubstr("the vector that line 3 loads from 'x' is taken apart"));
}

TEST(Form, ThePartsOfAComplexNumberAreNoVector) {
  EXPECT_EQ(outcomeOf(R"(__global__ void k(const float2 *x, float2 *y, float c, float s) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float2 z = x[i];
    y[i] = make_float2(z.x * c - z.y * s, z.x * s + z.y * c);
  })"),
            "lifted");
}

TEST(Form, ALocalArrayIsNotWrittenOutAsScalars) {
  EXPECT_THAT(outcomeOf(R"(__global__ void k(const float *x, float *y, int n) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float v[5];
    for (int e = 0; e < 5; ++e) v[e] = expf(x[e * n + i]);
    y[i] = (v[0] - v[3]) / (v[1] * v[4] - v[2]);
  })"),
              HasSubstr("the array 'v' that line 4 fills became a separate value for each element"));
}

TEST(Form, ASumForEachOfAThreadsResultsIsNotLifted) {
  EXPECT_THAT(outcomeOf(R"(__global__ void k(const float *x, float *y, int n, int pitch) {
    int i = blockIdx.x * 32 + threadIdx.x;
    for (int part = 0; part < 3; ++part) {
      float sum = 0;
      for (int j = 0; j < n; ++j) sum += x[(j * 3 + part) * pitch + i];
      y[part * pitch + i] = sum;
    }
  })"),
              HasSubstr("the reduction on line 5 is split"));
}

} // namespace
} // namespace tilescope
