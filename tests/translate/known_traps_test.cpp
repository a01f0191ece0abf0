// Kinds of input that have broken other converters. Each is simulated beside both of its forms.
#include "tests/support/sources.h"
#include "tests/translate/translated.h"

#include <tuple>

namespace tilescope::test {
namespace {

const std::string warpSum = R"(template <class T, int width = 32> __device__ T sum(T x) {
  for (int by = width / 2; by > 0; by /= 2) x += __shfl_xor_sync(~0u, x, by, width);
  return x; })";

std::string kernelWith(const std::string& body) {
  return "__global__ void k(float* out, const float* in, float bias, int n) {\n"
         "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" +
         body + "}";
}

TEST(KnownTrap, AShuffleInsideATemplate) {
  EXPECT_FALSE(Translated(warpSum + kernelWith("out[i] = sum(in[i]) + sum<int, 8>(t);")).usesScratch());
}

TEST(KnownTrap, PartialMasks) {
  std::ignore = Translated(kernelWith(R"(__shared__ float s[64];
    float x = s[t] = in[i];
    if (t % 32 < 16) { __syncwarp(0xffff); x = s[t ^ 1] + __shfl_xor_sync(0xffff, x, 8); }
    out[i] = x;)"));
}

TEST(KnownTrap, AWarpsNumberInABlockOfTwoDimensions) {
  const auto source = [](const std::string& divisor) {
    return R"(__global__ void k(float* out, const float* in, int n) {
      int x = blockIdx.x * blockDim.x + threadIdx.x, i = x * blockDim.y + threadIdx.y;
      float v = in[i];
      if (x / )" +
           divisor + R"( < n) v += __shfl_xor_sync(~0u, v, 1);
      out[i] = __shfl_xor_sync(~0u, v, 2); })";
  };
  std::ignore = Translated(source("warpSize"), {64, 2, 1});
  EXPECT_EQ(refusalOf(source("16"), {64, 2, 1}).code, "E102");
}

TEST(KnownTrap, ThreadIndicesAndKernelsFromMacros) {
  const Translated translated(R"(#define ID(d) (blockIdx.d * blockDim.d + threadIdx.d)
    #define MAP(name, op) __global__ void name##_kernel(float* a, int n) { if (ID(x) < n) a[ID(x)] op##= 2; }
    MAP(twice, *))");
  EXPECT_EQ(translated.lifted.form, Form::Lifted);
}

TEST(KnownTrap, TemplateArgumentsBeforeALaunchInHostCodeThatIsC) {
  const std::string source =
      R"(template <int threads, int items> __global__ void sort(int* a) { a[threadIdx.x] = threads / items; }
    int main() { int* class = malloc(4); int new[2] = {[1] = 3}; sort<512, 8><<<1, 512>>>(class); })";
  EXPECT_EQ(kernelFrom(source).instantiation, "512, 8");
  Translated{source};
}

const std::string blockSum = R"(__shared__ float s[48];
  s[t] = x;
  for (int by = 32; by > 0; by /= 2) { __syncthreads(); if (t < by && t + by < 48) s[t] += s[t + by]; }
  if (t == 0) out[blockIdx.x] = s[0];)";

TEST(KnownTrap, ASumOver48Threads) { Translated(kernelWith("float x = in[i];" + blockSum), {48, 1, 1}); }

TEST(KnownTrap, PaddingLanesReachNoSumAndNoAtomic) {
  std::ignore = Translated(kernelWith("float x = (i < n ? in[i] : 0) + bias;" + blockSum), {48, 1, 1});
  std::ignore = Translated(kernelWith("if (i < n) atomicAdd(out, in[i] + bias);"), {48, 1, 1});
  std::ignore = Translated(kernelWith("atomicAdd(out + t % 3, bias);"), {48, 1, 1});
}

TEST(KnownTrap, ALoadStaysOnItsSideOfAnAtomic) {
  std::ignore = Translated(
      kernelWith("float before = out[2 * i]; atomicAdd(out + 2 * i, bias); out[2 * i + 1] = out[2 * i] * 3 - before;"));
}

TEST(KnownTrap, ParametersThatDifferOnlyInCase) {
  std::ignore = Translated("__global__ void k(float* A, const float* a, const float* in, float lambda, int ct) {"
                           "if (threadIdx.x < ct) A[threadIdx.x] = a[threadIdx.x] - lambda * in[0]; }");
}

} // namespace
} // namespace tilescope::test
