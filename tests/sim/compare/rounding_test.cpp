#include "core/convert/translate.h"
#include "core/sim/arithmetic/fused.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

/// Checks `out[i] = source` against the conversion of `out[i] = converted`.
Verdict verdictOf(const std::string& type, const std::string& source, const std::string& converted) {
  const auto kernelWith = [&](const std::string& value) {
    return test::kernelFrom("#include <cuda_fp16.h>\nusing T = " + type + R"(;
      __global__ void k(const T* x, const T* y, const T* z, T* out) {
        int i = threadIdx.x;
        T a = x[i], b = y[i], c = z[i];
        out[i] = )" + value +
                            "; }");
  };
  const Dim3 block{64, 1, 1};
  const LaunchRequest request{block, parseLaunchFile(R"({"grid": 1})", ".").value()};
  return check(kernelWith(source), translate(kernelWith(converted), {block}).program, request).verdict;
}

TEST(Rounding, TheCheckSeesAnFmaThatRoundsTwice) {
  for (const auto& [type, fma, product] :
       {std::tuple{"float", "fmaf", "__fmul_rn"}, {"double", "fma", "__dmul_rn"}, {"half", "__hfma", "__hmul_rn"}}) {
    for (const std::string addend : {"c", "-(a * b)"}) {
      const std::string once = fma + ("(a, b, " + addend + ")");
      EXPECT_EQ(verdictOf(type, once, once), Verdict::Matches) << once;
      EXPECT_EQ(verdictOf(type, once, product + ("(a, b) + " + addend)), Verdict::Differs) << once;
    }
  }
}

TEST(Rounding, TheCheckSeesAProductThatIsFusedAgainstItsWill) {
  const std::string apart = "__fsub_rn(c, __fmul_rn(a, b))";
  EXPECT_EQ(verdictOf("float", apart, apart), Verdict::Matches);
  EXPECT_EQ(verdictOf("float", apart, "c - a * b"), Verdict::Differs);
}

TEST(Rounding, APlainProductMayBeFusedOrNot) {
  EXPECT_EQ(verdictOf("float", "a * b + c", "fmaf(a, b, c)"), Verdict::Matches);
  EXPECT_EQ(verdictOf("float", "a * b + c", "__fmul_rn(a, b) + c"), Verdict::Matches);
}

TEST(Rounding, FusingLeavesNoCloseCallOpen) {
  const std::string step = "floorf((a * b + c) * 0x1p24f)";
  EXPECT_EQ(verdictOf("float", step, step), Verdict::Matches);
}

TEST(Rounding, ATinyAddendBreaksATie) {
  // 1.0625 squared lies halfway between two bfloat16s, and a double cannot hold the sum either.
  for (const auto& [addend, bits] : {std::pair{0x1p-100, 0x3F91}, {-0x1p-100, 0x3F90}, {0.0, 0x3F90}})
    EXPECT_EQ(encodeFloat(ScalarType::BF16, fusedMultiplyAdd(ScalarType::BF16, 1.0625, 1.0625, addend)), bits);
}

} // namespace
} // namespace tilescope::sim
