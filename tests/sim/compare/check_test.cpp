#include "core/convert/translate.h"
#include "core/sim/launch/npy.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Obstacle = CheckResult::Obstacle;

constexpr Dim3 block{32, 1, 1};

simt::Kernel kernelWith(const std::string& body) {
  return test::kernelFrom("__global__ void k(int* out, float* real) {"
                          "int i = blockIdx.x * 32 + threadIdx.x;\n" +
                          body + "}");
}

tile::Program programOf(const simt::Kernel& kernel) { return translate(kernel, {block, Form::Faithful}).program; }

LaunchRequest request() {
  return {block, parseLaunchFile(R"({"grid": 2, "args": {"out": {"count": 70, "fill": 0},
                                     "real": {"count": 70, "uniform": [1, 2]}}})",
                                 ".")
                     .value()};
}

/// Checks the first body against the conversion of the second.
CheckResult checked(const std::string& source, const std::string& converted) {
  return check(kernelWith(source), programOf(kernelWith(converted)), request());
}

Obstacle obstacleTo(const std::string& body) {
  const CheckResult result = checked(body, body);
  EXPECT_EQ(result.verdict, Verdict::NotChecked) << result.detail;
  return result.obstacle;
}

TEST(Check, MatchesATrueConversion) {
  const std::string body = "out[i] = i + 1; if (i > 0) atomicAdd(real, real[i] * 0.3f);";
  const CheckResult result = checked(body, body);
  EXPECT_EQ(result.verdict, Verdict::Matches);
  EXPECT_EQ(result.detail, "65 elements written (grid 2, block 32)");
  EXPECT_TRUE(result.diagnostics.empty());
}

// An H200 gives zero for a lane that has left, that skips the shuffle, or that the block does not have.
TEST(Check, ShufflesReadZeroFromAbsentLanes) {
  for (const std::string guard : {"if (threadIdx.x >= 8) return;", "if (threadIdx.x < 8)"}) {
    const std::string body = guard + " out[i] = __shfl_down_sync(0xff, i + 100, 4);";
    const CheckResult result = checked(body, body);
    EXPECT_EQ(result.verdict, Verdict::Matches) << result.detail;
    EXPECT_THAT(result.detail, HasSubstr("a shuffle from an inactive lane returns zero"));
    EXPECT_EQ(result.diagnostics.at(0).code, "W301");
    EXPECT_EQ(checked(body, "if (threadIdx.x < 8) out[i] = threadIdx.x < 4 ? i + 104 : 0;").verdict, Verdict::Matches);
    EXPECT_EQ(checked(body, "if (threadIdx.x < 8) out[i] = i + 104;").obstacle, Obstacle::UndefinedValue);
  }
  for (const int64_t threads : {8, 40}) {
    const simt::Kernel kernel = kernelWith("out[threadIdx.x] = __shfl_down_sync(~0u, threadIdx.x + 1, 4) +"
                                           "__shfl_xor_sync(~0u, threadIdx.x + 1, 16) + __shfl_sync(~0u, i + 1, 20);");
    const LaunchRequest few{{threads, 1, 1}, parseLaunchFile(R"({"grid": 1})", ".").value()};
    EXPECT_EQ(check(kernel, translate(kernel, {few.block, Form::Faithful}).program, few).verdict, Verdict::Matches);
  }
}

TEST(Check, NamesTheElementThatDiffers) {
  const CheckResult result = checked("out[i] = i;", "out[i] = i > 40 ? -i : i;");
  EXPECT_EQ(result.verdict, Verdict::Differs);
  EXPECT_THAT(result.detail, StartsWith("out[41] is 41 in the source and -41 in the conversion, and 22 more"));
  EXPECT_EQ(result.difference.value().index, 41);
  ASSERT_EQ(result.diagnostics.size(), 1);
  EXPECT_EQ(result.diagnostics[0].code, "E500");
}

TEST(Check, SeesWritesThatTheSourceDoesNotMake) {
  EXPECT_EQ(checked("out[i] = 1;", "out[i] = 1; real[i] = 0;").verdict, Verdict::Differs);
  EXPECT_EQ(checked("", "out[i] = 1;").verdict, Verdict::Differs);
}

TEST(Check, SaysWhyItCannotTell) {
  EXPECT_EQ(obstacleTo("out[i] = 0;"), Obstacle::NothingWritten);
  EXPECT_EQ(obstacleTo("real[i] = sqrtf(-real[i]);"), Obstacle::NothingWritten);
  EXPECT_EQ(obstacleTo("out[1 + atomicAdd(out, 1)] = i;"), Obstacle::ThreadOrder);
  EXPECT_EQ(obstacleTo("atomicExch(out, i + 1);"), Obstacle::ThreadOrder);
  EXPECT_EQ(obstacleTo("out[i / 2] = i;"), Obstacle::Race);
  EXPECT_EQ(obstacleTo("out[i] = 5 / out[i];"), Obstacle::UndefinedValue);
  EXPECT_EQ(obstacleTo("out[i + 7] = 1;"), Obstacle::SourceFault);
}

TEST(Check, TriesMoreOrdersBeforeItSaysDiffers) {
  // The first and the last thread write the same, so ascending and descending order agree.
  EXPECT_EQ(checked("atomicExch(out, i % 63 + 1);", "if (i == 0) *out = 9;").obstacle, Obstacle::ThreadOrder);
}

TEST(Check, PassesOnWhatTheLauncherRejects) {
  const simt::Kernel kernel = kernelWith("out[i] = 1;");
  tile::Program program = programOf(kernel);
  program.conditions.push_back({LaunchExpr::leaf(LaunchExpr::Kind::Grid), LaunchExpr::constant(0), "no blocks"});
  const CheckResult result = check(kernel, program, request());
  EXPECT_EQ(result.obstacle, Obstacle::Rejected);
  EXPECT_THAT(result.detail, HasSubstr("no blocks"));
}

} // namespace
} // namespace tilescope::sim
