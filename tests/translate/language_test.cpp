// C++ that reaches past the front end: each kernel is simulated beside both of its forms.
#include "tests/support/sources.h"
#include "tests/translate/translated.h"

#include <tuple>

namespace tilescope::test {
namespace {

using testing::ElementsAre;
using tile::Opcode;

std::vector<std::string> parameterNames(const std::string& source) {
  std::vector<std::string> names;
  for (const Parameter& parameter : kernelFrom(source).parameters) names.push_back(parameter.name);
  return names;
}

const std::string image = R"(struct Image { char flag; int2 size; const float* pixels; double gain[2]; };
  struct Twice { __device__ float operator()(float x) const { return 2 * x; } };
  __global__ void k(float* out, Image image, Twice f) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < image.size.x * image.size.y) out[i] = f(image.pixels[i]) * image.gain[1] + image.flag;
  })";

TEST(StructParameter, IsItsMembersAtTheirTrueOffsets) {
  EXPECT_THAT(parameterNames(image), ElementsAre("out", "image.flag", "image.size.x", "image.size.y", "image.pixels",
                                                 "image.gain.0", "image.gain.1", "f"));
  const simt::Kernel kernel = kernelFrom(image);
  std::vector<int64_t> offsets;
  for (const Parameter& parameter : kernel.parameters)
    if (parameter.isMember() && parameter.structBytes == 40) offsets.push_back(parameter.offset);
  EXPECT_THAT(offsets, ElementsAre(0, 8, 12, 16, 24, 32));
  EXPECT_EQ(Translated(image).lifted.form, Form::Lifted);
}

TEST(StructParameter, LaunchFilesGiveItAsAnObjectOrByPaths) {
  for (const std::string arguments :
       {R"("image": {"size": [9, 7], "gain": [1, 2], "pixels": {"count": "image.size.x * image.size.y"}})",
        R"("image.size": {"x": 9, "y": 7}, "image.gain.1": 2)"})
    EXPECT_FALSE(Translated(image, {64, 1, 1}, "{\"args\": {" + arguments + "}}").usesScratch());
}

TEST(StructParameter, MayBeIndexedAndChanged) {
  std::ignore = Translated(R"(struct Many { float* arrays[3]; int weights[4]; };
    __global__ void k(Many many) {
      many.weights[threadIdx.x % 4] += 1;
      many.arrays[threadIdx.x % 3][blockIdx.x * blockDim.x + threadIdx.x] = many.weights[blockIdx.x % 4];
    })");
}

TEST(StructParameter, ALongArrayIsATable) {
  const std::string source = R"(struct Filter { int shift; float taps[100]; short pad[2]; };
    __device__ float last(Filter f) { return f.taps[99] + f.shift; }
    __global__ void k(float* out, Filter f) {
      out[blockIdx.x * blockDim.x + threadIdx.x] = f.taps[threadIdx.x] + f.pad[threadIdx.x & 1] + last(f);
    })";
  EXPECT_THAT(parameterNames(source), ElementsAre("out", "f.shift", "f.taps", "f.pad"));
  Translated{source};
}

std::string kernelWith(const std::string& body) {
  return "__global__ void k(float* out, float* other, const float* a, const float* b, int n) {\n"
         "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" +
         body + "}";
}

TEST(Bfloat16, IsAddedAtomicallyInGlobalAndSharedMemory) {
  const Translated sums(R"(#include <cuda_bf16.h>
    __global__ void k(__nv_bfloat16* out, const int* in) {
      __shared__ __nv_bfloat16 bins[4];
      if (threadIdx.x < 4) bins[threadIdx.x] = 0;
      __syncthreads();
      atomicAdd(bins + (in[threadIdx.x] & 3), __float2bfloat16(1));
      __syncthreads();
      if (threadIdx.x < 2) atomicAdd((__nv_bfloat162*)out + 2 * blockIdx.x + threadIdx.x, {bins[threadIdx.x], bins[3]});
    })");
  EXPECT_EQ(sums.countFaithful(tile::Opcode::Atomic), 3);
  EXPECT_EQ(sums.countFaithful(tile::Opcode::AtomicCas), 0);
}

TEST(ChosenPointer, ReadsWritesAndAtomics) {
  EXPECT_FALSE(Translated(kernelWith("const float* p = i % 3 ? a : b + 1; out[i] = p[i];")).usesScratch());
  std::ignore = Translated(kernelWith("(a[i] > 0 ? out : other)[i] = b[i];"));
  std::ignore = Translated(kernelWith("atomicAdd(t & 1 ? out : other + 2, 1.f);"));
  std::ignore = Translated(kernelWith("const float* p = t < 9 ? nullptr : t < 30 ? a : b; out[i] = p ? p[i] : -1;"));
}

TEST(ChosenPointer, DoubleBuffersSwapInALoop) {
  std::ignore = Translated(kernelWith(R"(__shared__ float ping[64], pong[64];
    float *from = ping, *to = pong;
    from[t] = a[i];
    for (int step = 1; step < 32; step *= 2) {
      __syncthreads();
      to[t] = from[t] + (t >= step ? from[t - step] : 0);
      float* was = from; from = to; to = was;
    }
    out[i] = from[t] + (from == ping);)"));
}

TEST(ChosenPointer, KeptInLocalOrSharedMemory) {
  EXPECT_FALSE(
      Translated(kernelWith("const float* both[2] = {a, b}; out[i] = both[0][i] - both[1][i];")).usesScratch());
  std::ignore = Translated(kernelWith(R"(__shared__ const float* rows[2];
    if (t < 2) rows[t] = t ? a + 3 : b;
    __syncthreads();
    out[i] = rows[t % 2][i];)"));
}

TEST(Address, AnAlignmentTestBecomesAConditionOfTheLauncher) {
  const std::string source = kernelWith("out[i] = ((size_t)(a + i) | (size_t)b) % 16 == 0 ? a[i] : b[i];");
  const simt::Kernel kernel = kernelFrom(source);
  EXPECT_EQ(kernel.parameters[0].alignment, 0);
  EXPECT_EQ(kernel.parameters[2].alignment, 16);
  EXPECT_EQ(kernel.parameters[3].alignment, 16);
  Translated{source};
}

TEST(Address, SharedMemoryIsCarvedAndRounded) {
  std::ignore = Translated(kernelWith(R"(extern __shared__ char bytes[];
    short* small = (short*)bytes;
    double* wide = (double*)(((uintptr_t)(small + blockDim.x + 1) + 7) & ~uintptr_t(7));
    small[t] = t; wide[t] = a[i];
    __syncthreads();
    out[i] = small[t ^ 1] + wide[t ^ 2];)"));
}

TEST(Printf, EachLiveThreadPrints) {
  const Translated translated(R"(__global__ void k(const float* x) {
    if (threadIdx.x % 5 == 0) printf("%s %3u of %zu: %.2f%%\n", "thread", threadIdx.x, sizeof(int), x[threadIdx.x]); })",
                              {48, 1, 1});
  EXPECT_EQ(translated.count(Opcode::Print), 1);
  EXPECT_EQ(translated.lifted.form, Form::Faithful);
}

TEST(Assert, StaysUnlessNdebugIsDefined) {
  const std::string source = kernelWith("assert(a[i] != 0 && \"is zero\"); out[i] = a[i];");
  // The lanes that pad the block to 64 must not fail it.
  EXPECT_EQ(Translated(source, {48, 1, 1}).count(Opcode::Assert), 1);
  EXPECT_EQ(Translated("#define NDEBUG\n#include <cassert>\n" + source).count(Opcode::Assert), 0);
}

TEST(Texture, AFetchFromLinearMemoryReadsAnArray) {
  const std::string source = R"(__global__ void k(float* out, cudaTextureObject_t in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { float2 v = tex1Dfetch<float2>(in, i); out[i] = v.x - v.y; } })";
  const Parameter texture = kernelFrom(source).parameters[1];
  EXPECT_TRUE(texture.isTexture());
  EXPECT_EQ(texture.type, ScalarType::F32);
  Translated{source};
}

} // namespace
} // namespace tilescope::test
