#include "core/sim/compare/compare.h"
#include "tests/case_support/cases.h"

#include <gmock/gmock.h>

namespace tilescope::sim {
namespace {

class SimCase : public testing::TestWithParam<std::string> {
protected:
  cases::Case testCase_ = cases::loadCase(GetParam());
  simt::Kernel kernel_ = cases::kernelOf(testCase_);
};

TEST_P(SimCase, LeavesWhatTheGpuLeftInEveryOrder) {
  EXPECT_NE(cases::mismatches(testCase_, kernel_, cases::launchOf(testCase_, kernel_)), "");
  for (uint32_t order = 0; order < 3; ++order) {
    Launch launch = cases::launchOf(testCase_, kernel_);
    const ThreadRun run = runThreads(kernel_, launch, {.order = order});
    ASSERT_TRUE(run.finished()) << run.diagnostics.front().message;
    EXPECT_EQ(cases::mismatches(testCase_, kernel_, launch), "");
  }
}

TEST_P(SimCase, NeedsNoLaunchFile) {
  const auto inferred = inferLaunch(kernel_, {*testCase_.launchFile.block});
  ASSERT_TRUE(inferred) << inferred.error().message;
  Launch launch = *inferred;
  const ThreadRun run = runThreads(kernel_, launch);
  ASSERT_TRUE(run.finished()) << run.diagnostics.front().message;
  EXPECT_GT(outputOf(run, *inferred, launch).changed, 0);

  Launch given = cases::launchOf(testCase_, kernel_);
  EXPECT_GE(run.opsRun, runThreads(kernel_, given).opsRun) << describeLaunch(kernel_.parameters, launch);
}

INSTANTIATE_TEST_SUITE_P(All, SimCase, testing::ValuesIn(test::caseNames()),
                         [](const auto& test) { return test.param; });

TEST(SimCases, AreAllFound) { EXPECT_GE(test::caseNames().size(), 14); }

} // namespace
} // namespace tilescope::sim
