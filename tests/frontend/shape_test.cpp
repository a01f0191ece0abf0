// What later passes rely on in the IR, beyond its meaning.
#include "core/base/walk.h"
#include "tests/support/sources.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using simt::Opcode;
using testing::ElementsAre;

std::vector<simt::Op> opsOf(const simt::Kernel& kernel, Opcode code) {
  std::vector<simt::Op> found;
  walk(kernel.region, [&](const simt::Op& op) {
    if (op.code == code) found.push_back(op);
  });
  return found;
}

TEST(Shape, EveryCaseConvertsAndEveryOpHasALine) {
  ASSERT_GE(caseNames().size(), 14U);
  for (const std::string& name : caseNames()) {
    const simt::Kernel kernel = caseKernel(name);
    walk(kernel.region, [&](const simt::Op& op) { EXPECT_GT(userRange(op.origins).line, 0) << name; });
  }
}

TEST(Shape, ALoopCarriesOnlyWhatChanges) {
  const simt::Kernel kernel = kernelFrom(R"(__global__ void k(float* out, const float* in, int n) {
    float sum = 0; int step = 2;
    for (unsigned i = 0; i < n; i += step) { if (in[i] < 0) continue; sum += in[i]; }
    *out = sum; })");
  const simt::Op loop = opsOf(kernel, Opcode::Loop).at(0);
  ASSERT_EQ(loop.results.size(), 2U);
  EXPECT_EQ(kernel.values[loop.results[0]].name, "sum");
  EXPECT_EQ(kernel.values[loop.results[1]], (simt::Value{ScalarType::I32, "i", true}));
}

TEST(Shape, AnEarlyReturnNeedsNoFlag) {
  const simt::Kernel kernel =
      kernelFrom("__global__ void k(int* out, int n) { if (n < 0 || n > 9) return; out[n] = 1; }");
  const std::vector<simt::Op> branches = opsOf(kernel, Opcode::If);
  ASSERT_EQ(branches.size(), 1U);
  EXPECT_TRUE(branches[0].results.empty());
  EXPECT_EQ(branches[0].regions[0].ops.size(), 1U);
  EXPECT_EQ(opsOf(kernel, Opcode::Or).size(), 1U);
}

TEST(Shape, AVectorIsOneAccessAndIndicesAreNotScaledByBytes) {
  const simt::Kernel kernel = kernelFrom(R"(__global__ void k(float* out, const float* in, int i) {
    float4 v = *(const float4*)(const void*)(in + i); v.x = 1; *(float4*)&out[i] = v; })");
  EXPECT_EQ(simt::Kernel::accessWidth(opsOf(kernel, Opcode::Load).at(0)), 4);
  EXPECT_EQ(simt::Kernel::accessWidth(opsOf(kernel, Opcode::Store).at(0)), 4);
  EXPECT_TRUE(opsOf(kernel, Opcode::Mul).empty());
  EXPECT_EQ(kernel.buffers.size(), 2U);
}

TEST(Shape, OnlySignedArithmeticPromisesNotToWrap) {
  const simt::Kernel kernel =
      kernelFrom("__global__ void k(int* out, int a, unsigned b, short c) { c++; *out = (a + 1) ^ (b + 1) ^ c; }");
  std::vector<bool> promises;
  for (const simt::Op& op : opsOf(kernel, Opcode::Add)) promises.push_back(op.noSignedWrap);
  EXPECT_THAT(promises, ElementsAre(false, true, false));
}

TEST(Shape, OriginsHaveTheirInliningChain) {
  const simt::Kernel kernel = kernelFrom(R"(__device__ float inner(float v) { return sqrtf(v); }
    __device__ float outer(float v) { return inner(v); }
    __global__ void k(volatile float* out) { *out = roundf(outer(*out)); })");
  EXPECT_THAT(userLines(opsOf(kernel, Opcode::Sqrt).at(0).origins), ElementsAre(1, 2, 3));
  EXPECT_EQ(userRange(opsOf(kernel, Opcode::Sqrt).at(0).origins), (SourceRange{0, 1, 42, 1, 50}));
  EXPECT_EQ(kernel.functions.at(opsOf(kernel, Opcode::Call).at(0).target).name, "roundf");
  EXPECT_TRUE(opsOf(kernel, Opcode::Load).at(0).isVolatile);
}

TEST(Shape, HintsAtTheBlockAreKept) {
  const frontend::SourceKernel kernel =
      parseSource("__global__ void __launch_bounds__(128, 2) k() { __shared__ int a[16][33], b; }").kernels.at(0);
  EXPECT_EQ(kernel.launchBound, 128);
  EXPECT_THAT(kernel.sharedShapes, ElementsAre(ElementsAre(16, 33)));
}

TEST(Shape, ASpeculatedOperationMayOverflow) {
  const auto countUnwrapping = [](const std::string& statement) {
    const simt::Kernel kernel = kernelFrom("__global__ void k(int* out, int p, int q, bool c) {" + statement + "}");
    return std::ranges::count(kernel.region.ops, true, &simt::Op::noSignedWrap);
  };
  EXPECT_EQ(countUnwrapping("*out = p + q;"), 1);
  for (const char* statement :
       {"*out = c ? p + q : -p;", "*out = c && p * q > 0;", "*out = c || p - q > 0;", "c ? ++p : 0; *out = p;"})
    EXPECT_EQ(countUnwrapping(statement), 0) << statement;
}

} // namespace
} // namespace tilescope::test
