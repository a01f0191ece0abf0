#include "core/sim/compare/check.h"
#include "tests/support/sources.h"
#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using tile::Opcode;

std::string kernelWith(const std::string& body, const std::string& size = "int") {
  return "__global__ void k(float* y, const float* x, " + size + " n) {\n" + body + "\n}";
}

const std::string globalIndex = "int i = blockIdx.x * blockDim.x + threadIdx.x;";

class Spelling : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(Spelling, BecomesViews) {
  const Translated map(kernelWith(GetParam().second, GetParam().first));
  EXPECT_EQ(map.lifted.form, Form::Lifted);
  EXPECT_EQ(map.count(Opcode::Store), 1);
  EXPECT_EQ(map.count(Opcode::Gather) + map.count(Opcode::For) + map.count(Opcode::While), 0);
  EXPECT_THAT(map.lifted.program.mayCoincide, ElementsAre(FieldsAre(1, 0, Aliasing::Remedy::Copy, _, _, _)));
}

INSTANTIATE_TEST_SUITE_P(
    Elementwise, Spelling,
    testing::ValuesIn(std::vector<std::pair<std::string, std::string>>{
        {"int", globalIndex + "if (i >= n) return; y[i] = 2 * x[i];"},
        {"int", globalIndex + "if (n > i) *(y + i) = x[i] > 0 ? x[i] : 0;"},
        {"int", globalIndex + "if (i <= n - 1) y[i] += x[i];"},
        {"int", globalIndex + "if (!(i < n)) {} else y[i + 3] = x[i + 1];"},
        {"int",
         "int base = 64 * blockIdx.x; if (threadIdx.x + base < n) (y + base)[threadIdx.x] = x[base + threadIdx.x];"},
        {"unsigned", "unsigned i = threadIdx.x + (blockIdx.x << 6); if (i < n) y[i] = -x[i];"},
        {"size_t", "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = -x[i];"},
        {"long long", globalIndex + "if (i < n) y[i] = x[i] * i;"},
        {"int", globalIndex + "for (; i < n; i += blockDim.x * gridDim.x) y[i] = x[i] + 1;"},
        {"int", globalIndex + "int stride = gridDim.x * blockDim.x; while (i < n) { y[i] = x[i] + 1; i += stride; }"},
        {"size_t",
         "for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = x[i];"},
    }));

TEST(Elementwise, TwoDimensionsBecomeViewsAlsoWhenTransposed) {
  const Translated transpose(R"(__global__ void k(float* y, const float* x, int rows, int cols) {
    int c = blockIdx.x * 16 + threadIdx.x, r = blockIdx.y * 8 + threadIdx.y;
    if (r < rows && c < cols) y[c * rows + r] = x[r * cols + c]; })",
                             {16, 8, 1});
  EXPECT_EQ(transpose.count(Opcode::Load), 1);
  EXPECT_EQ(transpose.count(Opcode::Permute), 1);
}

TEST(Elementwise, AVectorAccessStaysOneAccess) {
  const Translated map(R"(__global__ void k(float4* y, const float4* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { float4 v = x[i]; y[i] = make_float4(v.w, v.y + v.z, 1, y[i].w * v.y); } })");
  EXPECT_EQ(map.count(Opcode::Scatter), 1);
  EXPECT_EQ(map.countFaithful(Opcode::Scatter), 1);
  EXPECT_EQ(map.count(Opcode::Gather), 2);
}

TEST(Elementwise, VectorsAtADistanceAreOneAccessEach) {
  const Translated map(R"(__global__ void k(float2* y, const float2* x) {
    int i = blockIdx.x * 128 + threadIdx.x;
    float2 a = x[i], b = x[i + 64];
    y[i] = make_float2(a.x + b.y, a.y); y[i + 64] = make_float2(b.x, a.x - b.y); })");
  EXPECT_EQ(map.countFaithful(Opcode::Gather), 2);
  EXPECT_EQ(map.countFaithful(Opcode::Scatter), 2);
}

TEST(Elementwise, BoolsAreComparedAsBools) {
  const Translated map(R"(__global__ void k(int* y, const int* a, const int* b) {
    int i = blockIdx.x * 64 + threadIdx.x;
    y[i] = (a[i] > 0) == (b[i] > 0) ? 3 : (a[i] > 9) != (b[i] < 4) ? 5 : 7; })");
  EXPECT_EQ(map.count(Opcode::Xor), 2);
  EXPECT_EQ(map.count(Opcode::AsType), 0);
}

TEST(Elementwise, StoresThatLeaveGapsStayApart) {
  EXPECT_EQ(Translated(kernelWith(globalIndex + "y[4 * i] = x[i]; y[4 * i + 1] = 1; y[4 * i + 3] = 2;"))
                .count(Opcode::Scatter),
            3);
}

TEST(Elementwise, AGuardThatLeavesOneStoreOutStays) {
  const Translated map(kernelWith(globalIndex + "float v = 0; if (i < n) v = x[i]; y[i] = v;"));
  EXPECT_EQ(map.count(Opcode::Gather), 1);
}

TEST(Elementwise, AStrideLoopWhoseIterationsMeetStaysALoop) {
  const Translated map(
      kernelWith("int g = blockIdx.x * 64 + threadIdx.x; for (int i = g; i < n; i += 64 * gridDim.x) y[g] = x[i];"));
  EXPECT_EQ(map.count(Opcode::For), 1);
  EXPECT_EQ(map.count(Opcode::Store), 1) << "the loop carries the element, and its last value is stored";
  EXPECT_GT(map.countFaithful(Opcode::Sync), 0);
}

TEST(Elementwise, InputMayNotBeOutputWhereAReadFollowsAWrite) {
  const Translated map(R"(__global__ void k(float* y, const float* x, float* z) {
    int i = blockIdx.x * 64 + threadIdx.x;
    y[i] = x[i] + 1;
    z[i] = x[i]; })");
  EXPECT_THAT(map.lifted.program.mayCoincide, Contains(FieldsAre(1, 2, Aliasing::Remedy::Copy, _, _, _)));
  EXPECT_THAT(Translated(kernelWith("for (int j = 0; j < n; ++j) if (threadIdx.x + blockIdx.x == 0) y[j + 1] = x[j];"))
                  .lifted.program.mayCoincide,
              IsEmpty());
}

TEST(Elementwise, TheTileCanBeChosen) {
  const simt::Kernel kernel = kernelFrom(kernelWith(globalIndex + "if (i < n) y[i] = x[i];"));
  const Translation small = translate(kernel, {.block = {64, 1, 1}, .tile = {16}});
  EXPECT_EQ(small.program.lanes, 16);
  EXPECT_EQ(sim::check(kernel, small.program, sim::LaunchRequest{{64, 1, 1}}).verdict, sim::Verdict::Matches);
  EXPECT_THROW(translate(kernel, {.block = {64, 1, 1}, .tile = {100}}), Refusal);
  EXPECT_THROW(translate(kernel, {.block = {64, 1, 1}, .tile = {16, 16}}), Refusal);
}

TEST(Elementwise, AnUnsignedBoundPastIntMaxIsNotNegative) {
  const Translated map(kernelWith(globalIndex + "if (i < n) y[i] = x[i];", "unsigned"), {64, 1, 1},
                       R"({"grid": [2], "args": {"n": 3000000000}})");
  EXPECT_EQ(map.count(Opcode::Store), 1);
}

TEST(Elementwise, TheTwoHalvesOfARowAndStoresThatExcludeEachOtherNeedNoOrder) {
  for (const char* body : {"for (int i = threadIdx.x; i < size >> 1; i += 8) for (int h = 0; h < heads; ++h) {"
                           "int low = (blockIdx.x * heads + h) * size + i, high = low + (size >> 1);"
                           "out[low] = in[high]; out[high] = in[low]; }",
                           "int i = blockIdx.x * 8 + threadIdx.x;"
                           "if (i < size) out[i + heads] = in[i]; else out[2 * i + heads] = 1;"}) {
    const Translated apart(std::string("__global__ void k(int* out, const int* in, int heads, int size) {") + body +
                               "}",
                           {8, 1, 1}, R"({"grid": 3, "args": {"heads": 3, "size": 19}})");
    EXPECT_EQ(apart.count(tile::Opcode::Sync), 0) << body;
  }
}

TEST(Elementwise, HalvesThatAreMovedAsWordsNeedNoShifts) {
  const Translated packed(R"(#include <cuda_bf16.h>
    __global__ void k(__nv_bfloat16* out, const __nv_bfloat16* in, int n) {
      int i = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
      if (i >= n) return;
      __nv_bfloat16 v[8];
      int4 bits = *(const int4*)(in + i);
      memcpy(v, &bits, 16);
      for (int k = 0; k < 8; ++k) v[k] = __float2bfloat16(2 * __bfloat162float(v[k]));
      memcpy(&bits, v, 16);
      *(int4*)(out + i) = bits; })");
  EXPECT_EQ(packed.count(tile::Opcode::Shr) + packed.count(tile::Opcode::Shl), 0);
  EXPECT_EQ(packed.count(tile::Opcode::Gather) + packed.count(tile::Opcode::Load), 1);
}

} // namespace
} // namespace tilescope::test
