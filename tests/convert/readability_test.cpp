// What the tile kernels keep of their source's wording. tests/python/test_source_wording.py runs such kernels.
#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string codeOf(const std::string& text, Form form = Form::Lifted) {
  static Converter converter;
  const Conversion result = converter.convert({text, "k.cu"}, {.blocks = {{64, 1, 1}}, .form = form, .check = false});
  EXPECT_FALSE(result.hasErrors());
  return result.code;
}

/// Without the launcher and its helpers.
std::string kernelOf(const std::string& text, Form form = Form::Lifted) {
  const std::string code = codeOf(text, form);
  const size_t start = code.find("@ct.kernel");
  return code.substr(start, code.find("\n\n\n", start) - start);
}

const std::string norm = R"(// Copyright 2020 Someone.

__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

// Divides each row by its length.
__global__ void norm(float* out, // [rows, n]
                     const float* x, int n) {
  __shared__ float parts[2], s_scale;
  // Sum the squares.
  float squares = 0;
  for (int i = threadIdx.x; i < n; i += 64) squares += x[blockIdx.x * n + i] * x[blockIdx.x * n + i];
  // Each warp adds up its lanes.
  squares = warpSum(squares);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = squares;
  // Wait for both.
  __syncthreads();
  // printf("%f", squares);
  if (threadIdx.x == 0) s_scale = rsqrtf(parts[0] + parts[1]);
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 64) out[blockIdx.x * n + i] = x[blockIdx.x * n + i] * s_scale; // Échelle.
})";

TEST(Names, AreThoseOfTheCallerAndOfSharedVariables) {
  const std::string kernel = kernelOf(norm);
  EXPECT_THAT(kernel, HasSubstr("s_scale = ct.rsqrt("));
  EXPECT_THAT(kernelOf(norm, Form::Faithful), Not(ContainsRegex(" v(_[0-9])? \\+?= ")));
  EXPECT_THAT(kernelOf(R"(__device__ float cube(float v) { float r = v * v * v; return r; }
    __global__ void k(float* x) { float volume = cube(x[threadIdx.x]); x[threadIdx.x] = volume + sinf(volume); })"),
              HasSubstr("volume = v * v * v"));
}

TEST(Names, SayWhatAValueIsWhereTheSourceHasNone) {
  const std::string kernel = kernelOf(R"(__global__ void k(const float* x, const int* at, float* y, float* z, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    y[at[i] * n + 1] += expf(x[i]) / n;
    z[i] = expf(x[i]) * n;
  })");
  for (const char* name : {" exp_x = ", " n_f32 = ", " y_index = "}) EXPECT_THAT(kernel, HasSubstr(name));
}

TEST(Names, OfConstantsStandWhereTheSourceHasThem) {
  const std::string kernel = kernelOf(R"(#include <cfloat>
    #define GAIN (2.0f * 1.25f)
    constexpr int kStride = 7;
    enum Mode { Off, On };
    __global__ void k(const float* x, const int* modes, float* y) {
      int i = blockIdx.x * 64 + threadIdx.x, mode = modes[i];
      float eps = 1e-3f, shift = 0.25f;
      if (mode == On) shift = x[0];
      int far = mode * kStride;
      int near = mode / 7;
      y[i] = fmaxf(x[far] * GAIN + eps, -FLT_MAX) + shift + x[near];
    })");
  for (const char* line : {"GAIN = 2.5\n", "kStride = 7\n", "On = 1\n", "eps = 0.001\n", "FLT_MAX = 3.4028235e+38\n",
                           "mode == On", "mode * kStride", "* GAIN + eps, -FLT_MAX)", "(mode, 7)"})
    EXPECT_THAT(kernel, HasSubstr(line));
  EXPECT_THAT(kernel, Not(HasSubstr("shift = 0.25\n")));
}

TEST(Names, OfConstantsDoNotStandForAnEqualBlockSize) {
  const std::string kernel = kernelOf(R"(#define BINS 64
    __global__ void k(int* x, const int* at) {
      __shared__ int bins[BINS];
      for (int b = threadIdx.x; b < BINS; b += blockDim.x) bins[b] = x[b];
      __syncthreads();
      x[64 + threadIdx.x] = atomicAdd(&bins[at[threadIdx.x]], 1);
    })",
                                      Form::Faithful);
  EXPECT_THAT(kernel, HasSubstr("< BINS"));
  EXPECT_THAT(kernel, HasSubstr("first += 64"));
}

TEST(KeptComments, OnAKernelOpenItsDocstring) {
  EXPECT_THAT(kernelOf(norm), ContainsRegex("\"\"\"Divides each row by its length.\n\n    From norm[^\"]*\n\n"
                                            "    out: \\[rows, n\\]\n    \"\"\"\n"));
}

TEST(KeptComments, StandAtWhatIsLeftOfTheirStatements) {
  const std::string kernel = kernelOf(norm);
  EXPECT_THAT(kernel, ContainsRegex("# Sum the squares.\n.*ct.sum\\(.*# Échelle.\n.*ct.store\\("));
  for (const char* gone : {"Copyright", "printf", "Wait for", "Each warp"}) EXPECT_THAT(kernel, Not(HasSubstr(gone)));
  EXPECT_THAT(kernelOf(norm, Form::Faithful), HasSubstr("# Each warp adds up its lanes.\n"));
}

TEST(KeptComments, AreThoseOfTheKernelItself) {
  const std::string code = codeOf(R"(__global__ void a(int* x) {
    int i = blockIdx.x * 64 + threadIdx.x; // first
    x[i] = i;
  }
  __global__ void b(int* x) {
    int i = blockIdx.x * 64 + threadIdx.x; // second
    x[i] = -i;
  })");
  EXPECT_THAT(code, ContainsRegex("def a\\([^#]*# first\n    i = .*def b\\([^#]*# second\n    i = "));
  EXPECT_EQ(code.find("# first"), code.rfind("# first"));
}

const std::string blend = R"(// From a to b.
__device__ float blend(float a, float b, float weight) { return a + weight * (b - a); }
)";

TEST(DeviceFunctions, ThatAreCalledTwiceStayFunctions) {
  const std::string code =
      codeOf(blend + R"(__global__ void k(const float* x, const float* y, float* z, float s, float t) {
    int i = blockIdx.x * 64 + threadIdx.x;
    float low = x[i], high = y[i];
    z[i] = blend(low, high, s) / blend(high, low, t);
  })");
  EXPECT_THAT(code, HasSubstr("blend(low, high, s) / blend(high, low, t)"));
  EXPECT_THAT(code, HasSubstr("def blend(a, b, weight):\n    \"\"\"From a to b.\n"));
  EXPECT_THAT(code, HasSubstr("return a + weight * (b - a)"));
}

TEST(DeviceFunctions, ThatTwoKernelsCallAreDefinedOnce) {
  const std::string body =
      "(float* x, float* y, float s) { x[threadIdx.x] = blend(x[threadIdx.x], y[threadIdx.x], s); }\n";
  EXPECT_THAT(codeOf(blend + "__global__ void a" + body), Not(HasSubstr("blend")));
  const std::string code = codeOf(blend + "__global__ void a" + body + "__global__ void b" + body);
  EXPECT_THAT(code, ContainsRegex("def a\\(.*blend\\(.*def b\\(.*blend\\(.*def blend\\("));
  EXPECT_THAT(code, Not(HasSubstr("blend_2")));
}

TEST(DeviceFunctions, StayInlinedWhereTheirCallerHasAPartOfThem) {
  EXPECT_THAT(codeOf(blend + R"(__global__ void k(const float* x, const float* y, float* z, float s, float t) {
    int i = blockIdx.x * 64 + threadIdx.x;
    z[i] = (y[i] - x[i]) * blend(x[i], y[i], s) / blend(x[i], y[i], t);
  })"),
              Not(HasSubstr("blend")));
}

} // namespace
} // namespace tilescope
