// What CUDA adds to C++, simulated and compared with the values that its documentation gives.
#include "tests/frontend/running.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tilescope::test {
namespace {

using testing::ElementsAre;

/// Runs a kernel body on one block, with `out` a zeroed array and `t` the thread.
template <class T>
std::vector<T> runBody(const std::string& head, const std::string& body, int threads, size_t count) {
  return run<T>(head + "\n__global__ void k(Out* out) { int t = threadIdx.x;\n" + body + "\n}",
                {.block = {threads, 1, 1}, .sharedBytes = 256, .arguments = {bufferOf(std::vector<T>(count))}});
}

std::vector<int> integers(const std::string& body, int threads, size_t count, const std::string& head = "") {
  return runBody<int>("typedef int Out;\n" + head, body, threads, count);
}

TEST(Cuda, FloatsSaturateTo32BitsBeforeTheyAreCutShort) {
  const std::vector<float> xs{300.7F, -5.5F, 3e10F, NAN};
  const std::string types = "typedef float In; typedef int Out;";
  EXPECT_THAT(map<int>(types, "(unsigned char)x", xs, xs), ElementsAre(44, 0, 255, 0));
  EXPECT_THAT(map<int>(types, "(short)x", xs, xs), ElementsAre(300, -5, -1, 0));
  EXPECT_THAT(map<int>(types, "__float2int_rn(x)", xs, xs), ElementsAre(301, -6, INT32_MAX, 0));
}

TEST(Cuda, NarrowFloatsRoundAtEachStep) {
  EXPECT_THAT(runBody<float>("#include <cuda_fp8.h>\ntypedef float Out;", R"(
    half h = 2048; h += half(1.0f); out[0] = (double)h;
    nv_bfloat16 b = nv_bfloat16(half(257.0f)); out[1] = __bfloat162float(b * b);
    half2 pair = __hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3), make_half2(h, -h));
    out[2] = __low2float(pair); out[3] = __half22float2(pair).y;
    out[4] = __half_as_ushort(hsqrt(half(4))); out[5] = h > half(5) ? 1 : 0;
    out[6] = float(__nv_fp8_e4m3(1000.0f + t)); out[7] = __nv_fp8_e5m2(1.0f + t).__x;
    unsigned bits = 0x40003c00 + t; out[8] = reinterpret_cast<half2&>(bits).y;)",
                             1, 9),
              ElementsAre(2048, 65536, 2052, -2042, 0x4000, 1, 448, 0x3c, 2));
}

TEST(Cuda, AtomicsHaveTheirOwnSignedness) {
  EXPECT_THAT(integers(R"(
    unsigned* u = (unsigned*)out;
    atomicAdd(out, t); atomicSub(out + 1, 2); atomicMin(&out[2], t - 3); atomicMax(u + 3, t - 1u); atomicOr(out + 4, 1 << t);
    atomicInc(u + 5, 4); atomicDec(u + 6, 9); atomicCAS(out + 7, 0, 6); atomicExch(out + 8, 3); atomicXor_block(out + 9, t + 1);)",
                       8, 10),
              ElementsAre(28, -16, -3, -1, 255, 3, 2, 6, 3, 8));
}

TEST(Cuda, WarpsAndBlocksVote) {
  EXPECT_THAT(integers(R"(
    int v[] = {(int)__ballot_sync(~0u, t < 3), __any_sync(~0u, t == 9), __all_sync(~0u, t), __shfl_sync(~0u, t, 5),
               __shfl_down_sync(~0u, t, 2), __shfl_xor_sync(~0u, t, 1), __shfl_up_sync(~0u, t, 1, 4),
               __syncthreads_count(t & 1), __syncthreads_and(t < 64), __syncthreads_or(t > 64), warpSize};
    if (t == 4) for (int i = 0; i < 11; ++i) out[i] = v[i];)",
                       64, 11),
              ElementsAre(7, 1, 0, 5, 6, 5, 4, 32, 1, 0, 32));
}

TEST(Cuda, SharedMemoryIsOneObjectHoweverOftenItIsInlined) {
  const std::string head = R"(
    #include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __device__ int* slot() { __shared__ int kept[4]; return kept; }
    __device__ float* dynamic() { extern __shared__ float memory[]; return memory; })";
  EXPECT_THAT(integers(R"(
    extern __shared__ int alias[];
    cg::thread_block block = cg::this_thread_block();
    slot()[block.thread_rank()] = t * 10; dynamic()[t] = 2;
    cg::sync(block);
    out[t] = slot()[block.size() - 1 - t] + (alias[3 - t] >> 30);)",
                       4, 4, head),
              ElementsAre(31, 21, 11, 1));
}

TEST(Cuda, VectorsAndStructsInMemoryHaveTheirLayout) {
  EXPECT_THAT(integers(R"(
    int4* vectors = reinterpret_cast<int4*>(out);
    int4 v = make_int4(1, 2, 3, 4); ((int*)&v)[t + 2] = 9;
    __stcs(vectors + 1, v); vectors[0].y = __ldg(&vectors[1]).z;
    struct Mixed { bool flag; short s; int i; }; *(Mixed*)(out + 2) = {t + 7 > 0, 2, 5};)",
                       1, 8),
              ElementsAre(0, 9, 0x20001, 5, 1, 2, 9, 4));
}

TEST(Cuda, ANullArgumentCanBeTested) {
  const std::string source = "__global__ void k(int* out, const int* bias) { *out = bias ? *bias : -1; }";
  const sim::Argument out = bufferOf<int>({0});
  EXPECT_THAT(run<int>(source, {.arguments = {out, bufferOf<int>({7})}}), ElementsAre(7));
  EXPECT_THAT(run<int>(source, {.arguments = {out, {.isNull = true}}}), ElementsAre(-1));
}

TEST(Cuda, SymbolsHoldTheirInitialisers) {
  EXPECT_THAT(
      integers("counter += 2; out[0] = counter; out[1] = table[t + 1]; out[2] = settings.y;", 1, 3,
               "__device__ int counter = 5; __constant__ short table[4] = {1, -2}; __constant__ int2 settings;"),
      ElementsAre(7, -2, 0));
}

TEST(Cuda, TheStandardLibraryHasItsLimits) {
  EXPECT_THAT(integers(R"(
    out[0] = std::numeric_limits<int>::lowest(); out[1] = std::numeric_limits<unsigned char>::max();
    out[2] = std::max(t, -4) + std::min(t, -4); out[3] = std::isinf(std::numeric_limits<float>::infinity() + t);
    out[4] = std::pow(t + 2, 3); out[5] = __CUDA_ARCH__;)",
                       1, 6, "#include <limits>\n#include <cmath>"),
              ElementsAre(INT32_MIN, 255, -4, 1, 8, 900));
}

} // namespace
} // namespace tilescope::test
