#include "tests/mapping/mapped.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string oneWarp = R"("grid": [1], "block": [32])";

TEST(Dependences, PassThroughShufflesToExactlyThePrefix) {
  const Mapped scan(R"(__global__ void scan(const float* x, float* y) {
    float v = x[threadIdx.x];
    for (int d = 1; d < 32; d *= 2) {
      float up = __shfl_up_sync(~0u, v, d);
      v = threadIdx.x >= d ? v + up : v;
    }
    y[threadIdx.x] = v;
  })",
                    oneWarp);
  for (const int lane : {0, 1, 12, 31}) {
    EXPECT_EQ(scan.relatedTo("y", lane, "x"), run(0, lane + 1));
    EXPECT_EQ(scan.relatedTo("x", lane, "y"), run(lane, 32 - lane));
  }
}

TEST(Dependences, PassThroughSharedMemoryAndEndWhereItIsOverwritten) {
  const Mapped staged(R"(__global__ void staged(const float* a, const float* b, float* y) {
    __shared__ float s[32];
    int t = threadIdx.x, i = blockIdx.x * 32 + t;
    s[t] = a[i];
    __syncthreads();
    s[t] = b[i];
    __syncthreads();
    y[i] = s[31 - t];
  })",
                      R"("grid": [2], "block": [32])");
  EXPECT_THAT(staged.relatedTo("y", 34, "b"), ElementsAre(61));
  EXPECT_THAT(staged.relatedTo("y", 34, "a"), IsEmpty());
}

TEST(Dependences, PassThroughALocalArrayOfEachThread) {
  const Mapped local(R"(__global__ void local(const float* x, float* y, int pick) {
    float kept[4];
    for (int k = 0; k < 4; ++k) kept[k] = x[threadIdx.x * 4 + k];
    y[threadIdx.x] = kept[(threadIdx.x + pick) % 4];
  })",
                     oneWarp + R"(, "args": {"pick": 1})");
  EXPECT_THAT(local.relatedTo("y", 5, "x"), ElementsAre(22));
}

TEST(Dependences, IncludeTheIndexOfAGather) {
  const Mapped gather(
      R"(__global__ void gather(const int* at, const float* table, float* y) {
    y[threadIdx.x] = table[at[threadIdx.x]];
  })",
      R"("grid": [1], "block": [4], "args": {"at": {"values": [3, 0, 7, 3]}, "table": {"count": 8, "fill": 1}})");
  EXPECT_THAT(gather.relatedTo("y", 2, "table"), ElementsAre(7));
  EXPECT_THAT(gather.relatedTo("y", 2, "at"), ElementsAre(2));
  EXPECT_THAT(gather.relatedTo("table", 3, "y"), ElementsAre(0, 3));
}

TEST(Dependences, IncludeWhatDecidedABranch) {
  const Mapped first(R"(__global__ void firstAbove(const float* x, const float* bar, int* y) {
    int found = -1;
    for (int k = 0; k < 4; ++k)
      if (x[k] > bar[0]) { found = k; break; }
    y[0] = found;
    if (x[3] > 0) y[1] = 5;
    y[2] = 6;
  })",
                     R"("grid": [1], "block": [1], "args": {"x": {"values": [1, 9, 9, 9]}, "bar": {"values": [5]}})");
  EXPECT_THAT(first.relatedTo("y", 0, "x"), ElementsAre(0, 1));
  EXPECT_THAT(first.relatedTo("y", 1, "x"), ElementsAre(3));
  EXPECT_THAT(first.relatedTo("y", 2, "x"), IsEmpty());
}

TEST(Dependences, GatherAtomicsOfAllBlocksAndTheVotesOfOneWarp) {
  const Mapped votes(R"(__global__ void votes(const float* x, float* sum, unsigned* masks) {
    int i = blockIdx.x * 64 + threadIdx.x;
    atomicAdd(sum, x[i]);
    unsigned mask = __ballot_sync(~0u, x[i] > 0);
    if (i % 32 == 0) masks[i / 32] = mask;
  })",
                     R"("grid": [3], "block": [64])");
  EXPECT_EQ(votes.relatedTo("sum", 0, "x"), run(0, 192));
  EXPECT_EQ(votes.focus("sum", 0).threads, 192);
  EXPECT_EQ(votes.relatedTo("masks", 3, "x"), run(96, 32));
}

TEST(Dependences, KeepTheHalvesOfAWordApart) {
  const Mapped packed(R"(#include <cuda_fp16.h>
  __global__ void packed(const half* x, half* y) {
    __shared__ unsigned words[32];
    unsigned word = reinterpret_cast<const unsigned*>(x)[threadIdx.x];
    words[threadIdx.x] = word << 16 | word >> 16;
    __syncthreads();
    unsigned other = __shfl_xor_sync(~0u, words[threadIdx.x], 1);
    y[threadIdx.x] = __ushort_as_half(other & 0xffff);
  })",
                      oneWarp);
  EXPECT_THAT(packed.relatedTo("y", 4, "x"), ElementsAre(11));
}

TEST(Dependences, OfATensorCoreResultAreOneRowAndOneColumn) {
  const Mapped mma(R"(#include <cuda_fp16.h>
  #include <mma.h>
  using namespace nvcuda::wmma;
  __global__ void multiply(const half* A, const half* B, float* C) {
    __shared__ half Bs[16 * 16];
    reinterpret_cast<uint4*>(Bs)[threadIdx.x] = reinterpret_cast<const uint4*>(B)[threadIdx.x];
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0.0f);
    load_matrix_sync(a, A, 16);
    load_matrix_sync(b, Bs, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(C, c, 16, mem_row_major);
  })",
                   oneWarp);
  for (int cell = 0; cell < 256; ++cell) {
    ASSERT_EQ(mma.relatedTo("C", cell, "A"), run(cell / 16 * 16, 16)) << cell;
    ASSERT_EQ(mma.relatedTo("C", cell, "B"), run(cell % 16, 16, 16)) << cell;
  }
}

TEST(Dependences, PassThroughATransposingLdmatrix) {
  const Mapped moved(R"(#include <cuda_fp16.h>
  __global__ void moved(const half* x, half* y) {
    __shared__ __align__(16) char raw[128];
    reinterpret_cast<unsigned*>(raw)[threadIdx.x] = reinterpret_cast<const unsigned*>(x)[threadIdx.x];
    __syncthreads();
    unsigned pair, row = __cvta_generic_to_shared(raw + threadIdx.x % 8 * 16);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" : "=r"(pair) : "r"(row));
    reinterpret_cast<unsigned*>(y)[threadIdx.x] = pair;
  })",
                     oneWarp);
  for (int cell = 0; cell < 64; ++cell)
    ASSERT_THAT(moved.relatedTo("y", cell, "x"), ElementsAre(cell % 8 * 8 + cell / 8));
}

TEST(Dependences, OfCausalAttentionEndAtTheQuery) {
  const Mapped attention(R"(__global__ void attend(const float* Q, const float* K, const float* V, float* O, int n) {
    int q = blockIdx.x * n + threadIdx.x;
    float sum = 0, acc[16] = {};
    for (int k = blockIdx.x * n; k <= q; ++k) {
      float s = 0;
      for (int d = 0; d < 16; ++d) s += Q[q * 16 + d] * K[k * 16 + d];
      sum += expf(s);
      for (int d = 0; d < 16; ++d) acc[d] += expf(s) * V[k * 16 + d];
    }
    for (int d = 0; d < 16; ++d) O[q * 16 + d] = acc[d] / sum;
  })",
                         R"("grid": [2], "block": [8], "args": {"n": 8})");
  for (const char* name : {"Q", "K", "V", "O"}) EXPECT_EQ(attention.shape(name), "16 × 16") << name;
  EXPECT_EQ(attention.relatedTo("O", 10 * 16 + 3, "Q"), run(160, 16));
  EXPECT_EQ(attention.relatedTo("O", 10 * 16 + 3, "K"), run(128, 48));
  EXPECT_EQ(attention.relatedTo("O", 10 * 16 + 3, "V"), run(131, 3, 16));
}

} // namespace
} // namespace tilescope::test
