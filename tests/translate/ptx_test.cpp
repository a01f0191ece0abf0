// Inline PTX as kernels use it. tests/intrinsics holds each instruction to a GPU's results.
#include "tests/support/sources.h"
#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using testing::HasSubstr;
using tile::Opcode;

TEST(Ptx, AShuffleReductionStillLifts) {
  const Translated sum(R"(
    __global__ void k(float* out, const float* in) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, lane;
      float x;
      asm("mov.u32 %0, %laneid;" : "=r"(lane));
      asm("ld.global.nc.L1::no_allocate.f32 %0, [%1];" : "=f"(x) : "l"(in + i));
      for (int bit = 16; bit > 0; bit /= 2)
        asm volatile("{ .reg .f32 other; // the neighbour's\n shfl.sync.bfly.b32 other, %0, %1, 31, 0xffffffff;"
                     "add.f32 %0, %0, other; }" : "+f"(x) : "r"(bit));
      if (lane == 0) out[i / 32] = x;
    })");
  EXPECT_EQ(sum.lifted.form, Form::Lifted);
  EXPECT_EQ(sum.count(Opcode::Reduce), 1);
}

TEST(Ptx, SharedAddressesSurviveLoopsAndChoices) {
  const Translated copies(R"(
    __global__ void k(int* out, const int* in) {
      __shared__ int ping[64], pong[64];
      unsigned at = __cvta_generic_to_shared(ping), t = threadIdx.x;
      for (int trip = 0; trip < 2; ++trip) {
        asm("cp.async.ca.shared.global [%0], [%1], 4, %2;" :: "r"(at + (t * 4 ^ 16)), "l"(in + t + trip), "r"(t < 50 ? 4 : 0));
        at = __cvta_generic_to_shared(pong);
      }
      asm volatile("cp.async.wait_all; bar.sync 0;" ::: "memory");
      out[blockIdx.x * 64 + t] = ping[t] - pong[63 - t];
    })");
  EXPECT_GE(copies.countFaithful(Opcode::Sync), 1);
}

TEST(Ptx, WhatHasNoPlainMeaningIsRefusedOnItsLine) {
  const std::pair<const char*, const char*> refused[] = {
      {"mov.u32 %0, %%clock;", "'%clock'"},
      {"bar.sync 1, 64;", "'bar.sync'"},
      {"again: bra again;", "cannot be converted"},
      {"wgmma.fence.sync.aligned;", "'wgmma.fence.sync.aligned'"},
      {"add.s32 %0, elsewhere, 1;", "'elsewhere' is neither a register"},
      {"{ .reg .b32 a; } mov.b32 %0, a;", "'a' is neither a register"},
      {"ld.global.mmio.u32 %0, [%1];", "'ld.global.mmio.u32'"},
      {"cp.async.bulk.shared.global [%0], [%1], 16;", "'cp.async.bulk.shared.global'"},
      {"mul.lo.sat.s32 %0, %0, %0;", "'mul.lo.sat.s32'"},
      {"max.relu.s32 %0, %0, 1;", "'max.relu.s32'"},
      {"add.s32 %0, %0;", "'add.s32'"},
      {"mov.b32 %0;", "too few operands"},
      {"mov.b128 %0, 1;", "type"},
      {"ld.u32 %0, [%1;", "brackets"},
      {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0}, {%0}, {%0}, {%0};", "number of registers"}};
  for (const auto& [text, reason] : refused) {
    const auto file =
        parseSource(std::string("__global__ void k(int* a) {\nasm(\"") + text + R"(" : "+r"(*a) : "l"(a)); })");
    ASSERT_FALSE(file.kernels.at(0).kernel) << text;
    const Diagnostic& refusal = file.kernels[0].diagnostics.back();
    EXPECT_EQ(refusal.code, "E102") << text;
    EXPECT_EQ(refusal.range.line, 2) << text;
    EXPECT_THAT(refusal.message, HasSubstr(reason));
  }
}

} // namespace
} // namespace tilescope::test
