#include "core/simt/text.h"
#include "core/simt/verifier.h"

#include <gmock/gmock.h>

namespace tilescope::simt {
namespace {

using testing::HasSubstr;
using testing::Optional;

std::string kernelText(const std::string& declarations, const std::string& ops) {
  return "kernel k { param x: ptr<i32>; param n: i32; buffer x: i32\n" + declarations +
         "\nparallel_region { %n = param n; %c = eq %n, %n\n" + ops + "} }";
}

TEST(SimtVerifier, FindsEachBrokenInvariant) {
  struct Case {
    std::string declarations, ops, fault;
  };
  const std::vector<Case> cases{
      {"", "if %c { %a = neg %n }; %b = neg %a", "not visible"},
      {"", "%a: i32 = if %c { yield %a } else { yield %n }", "not visible"},
      {"", "%a: i32 = if %c { yield %n }", "if cannot have the type"},
      {"", "yield; barrier", "its only yield"},
      {"", "yield %n", "yields nothing"},
      {"", "loop { exit_unless %c; if %c { exit_unless %c } }", "directly in a loop"},
      {"", "loop { barrier }", "loop cannot have the type"},
      {"", "%a = param x", "scalar parameter"},
      {"", "%a: f32 = param n", "of its type"},
      {"", "%a = grid_dim 3", "no such dimension"},
      {"", "%a = reduce add %n, %c", "needs an axis"},
      {"", "%a = scan add %n, %c axes(thread_x, thread_y)", "exactly one axis"},
      {"thread_model { axis old: retired }", "%a = index old", "retired"},
      {"buffer t: i32 memory_space(constant) param(x)", "store t[%n], %n", "cannot be written"},
      {"buffer t: i32 param(n)", "", "a pointer or a symbol"},
      {"buffer s: i32 memory_space(local)", "%p = present s", "behind a pointer"},
      {"symbol t: i8 bytes(2) initial(00)", "", "initialiser"},
      {"assume param(x) <= 1", "", "integer parameter"},
      {"assume ceil_div(4, 0) <= 1", "", "must be positive"},
      {"function f (%a: i32) { %b = load x[%a]; yield %b }", "", "straight-line"},
      {"function f (%a: i32) { }", "", "yields one value"},
      {"function f (%a: i1) { yield %a }", "%a: i1 = call f %n", "not the function's"},
  };
  ASSERT_TRUE(parseKernel(kernelText("", "")));
  for (const Case& broken : cases) {
    const auto kernel = parseKernel(kernelText(broken.declarations, broken.ops));
    ASSERT_FALSE(kernel) << broken.fault;
    EXPECT_THAT(kernel.error(), HasSubstr(broken.fault));
  }
}

TEST(SimtVerifier, FindsWhatNoTextCanSay) {
  const Kernel good = parseKernel(kernelText("", "%a = load x[%n] when %c @7")).value();
  const auto faultAfter = [&](auto damage) {
    Kernel kernel = good;
    damage(kernel.region.ops);
    EXPECT_THAT(printKernel(kernel), HasSubstr("parallel_region"));
    return verify(kernel);
  };
  EXPECT_EQ(verify(good), std::nullopt);
  EXPECT_EQ(faultAfter([](auto& ops) { ops[2].target = 9; }), "the buffer does not exist (in load from line 7)");
  EXPECT_THAT(faultAfter([](auto& ops) { ops[2].operands[0] = -1; }), Optional(HasSubstr("not visible")));
  EXPECT_THAT(faultAfter([](auto& ops) { ops[2].results = {99}; }), Optional(HasSubstr("does not exist")));
  EXPECT_THAT(faultAfter([](auto& ops) { ops[2].results = ops[0].results; }), Optional(HasSubstr("defined twice")));
  EXPECT_THAT(faultAfter([](auto& ops) { ops.pop_back(); }), Optional(HasSubstr("yield")));
}

} // namespace
} // namespace tilescope::simt
