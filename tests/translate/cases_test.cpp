#include "core/analysis/axes.h"
#include "core/base/walk.h"
#include "core/sim/tile/tile_simulator.h"
#include "tests/case_support/cases.h"
#include "tests/translate/translated.h"

namespace tilescope::test {
namespace {

using tile::Opcode;

class EveryCase : public testing::TestWithParam<std::string> {};

TEST_P(EveryCase, LeavesWhatTheGpuLeftInBothForms) {
  const cases::Case testCase = cases::loadCase(GetParam());
  const simt::Kernel kernel = cases::kernelOf(testCase);
  for (const Form form : {Form::Faithful, Form::Lifted}) {
    sim::Launch launch = cases::launchOf(testCase, kernel);
    const auto ran = sim::runTiles(translate(kernel, {launch.block, form}).program, launch);
    ASSERT_TRUE(ran.has_value()) << ran.error().message;
    EXPECT_EQ(cases::mismatches(testCase, kernel, launch), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, EveryCase, testing::ValuesIn(test::caseNames()),
                         [](const auto& test) { return test.param; });

TEST(Cases, SaxpyIsLoadsAndAStoreOnViews) {
  const Translated saxpy(cases::loadCase("saxpy").source, {256, 1, 1});
  EXPECT_EQ(saxpy.lifted.form, Form::Lifted);
  EXPECT_EQ(saxpy.count(Opcode::Load), 2);
  EXPECT_EQ(saxpy.count(Opcode::Store), 1);
  EXPECT_EQ(saxpy.count(Opcode::Gather) + saxpy.count(Opcode::Arange), 0);
  EXPECT_EQ(saxpy.faithful.form, Form::Faithful);
}

TEST(Cases, TreeSumIsOneLoadOneSumAndOneAtomic) {
  const Translated sum(cases::loadCase("tree_sum").source, {256, 1, 1});
  EXPECT_EQ(sum.lifted.form, Form::Lifted);
  for (const Opcode code : {Opcode::Load, Opcode::Reduce, Opcode::Atomic}) EXPECT_EQ(sum.count(code), 1);
  EXPECT_EQ(sum.count(Opcode::Where), 0);
  EXPECT_GT(sum.countFaithful(Opcode::Sync), 0);
}

TEST(Cases, HalfMatmulIsAnMmaLoop) {
  const Translated product(cases::loadCase("matmul_half").source, {16, 16, 1});
  EXPECT_EQ(product.lifted.form, Form::Lifted);
  for (const Opcode code : {Opcode::For, Opcode::Mma, Opcode::Store}) EXPECT_EQ(product.count(code), 1);
  EXPECT_EQ(product.count(Opcode::Load), 2);
}

TEST(Cases, RunningMinIsAScan) {
  EXPECT_EQ(Translated(cases::loadCase("running_min").source, {128, 1, 1}).count(Opcode::Scan), 1);
}

TEST(Cases, ASumThatDropsInputsDropsTheSameOnes) {
  const Translated lossy(cases::loadCase("almost_a_sum").source, {96, 1, 1});
  const simt::Kernel& kernel = lossy.lifted.lowered;
  int64_t terms = 1;
  walk(kernel.region, [&](const simt::Op& op) {
    for (const int axis : analysis::axesIn(op.code == simt::Opcode::Reduce ? op.axes : 0))
      terms *= kernel.axes[axis].extent.value;
  });
  EXPECT_EQ(terms, 64);
}

} // namespace
} // namespace tilescope::test
