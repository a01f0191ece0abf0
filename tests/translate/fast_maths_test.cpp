#include "tests/translate/translated.h"

#include "core/base/accuracy.h"
#include "core/base/walk.h"

namespace tilescope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// Such as "exp approx", for each op of the program that is not precise.
std::set<std::string> approximationsIn(const Translation& translation) {
  std::set<std::string> found;
  walk(translation.program.region, [&](const tile::Op& op) {
    if (accuracyOf(op) != Accuracy::Precise)
      found.insert(std::string(info(op.code).name) + ' ' + std::string(accuracyName(accuracyOf(op))));
  });
  return found;
}

std::set<std::string> approximationsOf(const std::string& statement, const std::string& before = "") {
  const Translated kernel(before + R"(
    __global__ void k(const float* in, float* out) {
      float x = 1 + fabsf(in[threadIdx.x]), y = 2 + fabsf(in[threadIdx.x + 64]), r = 0;
      )" + statement + "; out[threadIdx.x] = r; }");
  EXPECT_EQ(approximationsIn(kernel.lifted), approximationsIn(kernel.faithful)) << statement;
  return approximationsIn(kernel.lifted);
}

TEST(FastMaths, OnlyIntrinsicsAreApproximated) {
  EXPECT_THAT(approximationsOf("r = __expf(x) + __fdividef(x, y) + __tanhf(y)"),
              UnorderedElementsAre("exp approx", "truediv approx", "tanh approx"));
  EXPECT_THAT(approximationsOf("r = expf(x) + x / y + fdividef(y, x) + tanhf(y) + sqrtf(x) + __logf(x)"), IsEmpty());
}

TEST(FastMaths, APreciseOpIsNotMergedWithItsApproximation) {
  const Translated kernel(R"(__global__ void k(const float* x, float* fast, float* precise) {
    fast[threadIdx.x] = __expf(x[threadIdx.x]);
    precise[threadIdx.x] = expf(x[threadIdx.x]); })");
  EXPECT_EQ(kernel.count(tile::Opcode::Exp), 2);
}

TEST(FastMaths, PtxFlushesOnlyWithFtz) {
  const auto of = [](const std::string& name) {
    return approximationsOf("asm(\"" + name + R"(.f32 %0, %1;" : "=f"(r) : "f"(x)))");
  };
  EXPECT_THAT(of("ex2.approx.ftz"), ElementsAre("exp2 ftz"));
  EXPECT_THAT(of("rcp.approx.ftz"), ElementsAre("truediv ftz"));
  EXPECT_THAT(of("sqrt.approx"), ElementsAre("sqrt approx"));
  EXPECT_THAT(of("tanh.approx"), ElementsAre("tanh approx"));
  for (const char* name : {"ex2.approx", "rcp.approx", "rcp.rn.ftz", "sqrt.rn"}) EXPECT_THAT(of(name), IsEmpty());
}

TEST(FastMaths, TheBuildsFlagLeavesDoublesAndRoundedIntrinsicsPrecise) {
  const std::string flag = "#pragma clang fp reciprocal(on)\n#include <cmath>\n";
  EXPECT_THAT(approximationsOf("r = std::exp(x) + sqrtf(y) + rsqrtf(x) + tanhf(x); r /= y", flag),
              UnorderedElementsAre("exp2 ftz", "sqrt ftz", "rsqrt ftz", "tanh approx", "truediv ftz"));
  EXPECT_THAT(approximationsOf("r = __fdiv_rn(x, y) + __fdiv_rz(y, x) + __frcp_rn(x) + __fsqrt_rn(y) + "
                               "exp(double(x)) / double(y)",
                               flag),
              IsEmpty());
}

Translated onlineSoftmax(const std::string& rescale) {
  return Translated(R"(__global__ void k(const float* x, float* y, int n) {
    const float* row = x + blockIdx.x * n;
    float m = -1e30f, d = 0;
    for (int j = threadIdx.x; j < n; j += 32) {
      float next = fmaxf(m, row[j]);
      d = d * )" + rescale +
                        R"((m - next) + __expf(row[j] - next);
      m = next;
    }
    for (int s = 16; s > 0; s /= 2) {
      float om = __shfl_xor_sync(~0u, m, s), od = __shfl_xor_sync(~0u, d, s), next = fmaxf(m, om);
      d = d * __expf(m - next) + od * __expf(om - next);
      m = next;
    }
    for (int j = threadIdx.x; j < n; j += 32) y[blockIdx.x * n + j] = __fdividef(__expf(row[j] - m), d); })",
                    {32, 1, 1});
}

TEST(FastMaths, AnOnlineSoftmaxIsLiftedWithItsApproximations) {
  const Translated softmax = onlineSoftmax("__expf");
  EXPECT_TRUE(softmax.wasEvaluated());
  walk(softmax.lifted.program.region, [&](const tile::Op& op) {
    if (op.code == tile::Opcode::Exp || op.code == tile::Opcode::TrueDiv)
      EXPECT_EQ(accuracyOf(op), Accuracy::Approximate);
  });
  EXPECT_THAT(approximationsIn(softmax.lifted), UnorderedElementsAre("exp approx", "truediv approx"));
  EXPECT_TRUE(onlineSoftmax("expf").wasEvaluated());
}

} // namespace
} // namespace tilescope::test
