// What the further launches find, and what they must not blame on the conversion.

#include "tests/check/checked.h"

namespace tilescope::check {
namespace {

const std::string tame = R"({"grid": 2, "args": {"n": 100, "m": 5, "a": {"count": 700, "uniform": [1, 9]},
  "x": {"count": 700, "uniform": [1, 2]}, "out": {"count": 700, "fill": 0}, "y": {"count": 700, "fill": 0}}})";

struct NearMiss {
  std::string name;
  std::string source;
  std::string converted;
};

class NearMisses : public testing::TestWithParam<NearMiss> {};

TEST_P(NearMisses, PassTheGivenLaunchButNotTheOthers) {
  const auto& [name, source, converted] = GetParam();
  const simt::Kernel kernel = kernelWith(source);
  const tile::Program wrong = programOf(converted);
  const sim::CheckResult alone = sim::check(kernel, wrong, launchOf(kernel, tame));
  ASSERT_EQ(alone.verdict, Verdict::Matches) << alone.detail;

  const sim::CheckResult result = checked(source, wrong, tame);
  EXPECT_EQ(result.verdict, Verdict::Differs) << result.detail;
  ASSERT_EQ(result.diagnostics.size(), 1);
  EXPECT_EQ(result.diagnostics[0].code, "E500");
  EXPECT_EQ(result.source, alone.source) << "the buffers that are kept are the given launch's";
  EXPECT_EQ(checked(source, programOf(source), tame).verdict, Verdict::Matches);
}

INSTANTIATE_TEST_SUITE_P(
    Check, NearMisses,
    testing::Values(
        NearMiss{"SizeZero", "if (i < n) y[i] = x[i];", "if (i < max(n, 1)) y[i] = x[i];"},
        NearMiss{"SizeOne", "if (i < n) y[i] = x[i];", "if (i < n && n * n != n) y[i] = x[i];"},
        NearMiss{"ExactSize", "if (i < n) y[i] = x[i];", "if (i < n / 64 * 64 + (n % 64 ? n % 64 : -1)) y[i] = x[i];"},
        NearMiss{"SmallGrid", "if (i < n) y[i] = x[i];", "for (; i < n; i += gridDim.x * 64) y[i] = x[i];"},
        NearMiss{"LargeGrid", "if (i < n) y[i] += x[i];", "if (i < n || i >= n + 64) y[i] += x[i];"},
        NearMiss{"ThirdIteration", "for (int j = threadIdx.x; j < n; j += 64) y[j * gridDim.x + blockIdx.x] = x[j];",
                 "for (int j = threadIdx.x; j < min(n, 128); j += 64) y[j * gridDim.x + blockIdx.x] = x[j];"},
        NearMiss{"LongRow", "if (i < n) y[i] = x[i];", "if (i < n) y[i] = x[i % 4096];"},
        NearMiss{"ExtremeElement", "if (i < n) out[i] = a[i] / 2;", "if (i < n) out[i] = (int)((float)a[i] / 2);"},
        NearMiss{"ExtremeScalar", "if (i < n) out[i] = a[i] < m;", "if (i < n) out[i] = a[i] < (short)m;"},
        NearMiss{"NotANumber", "if (i < n) y[i] = x[i] < 1.5f ? 1 : 2;", "if (i < n) y[i] = x[i] >= 1.5f ? 2 : 1;"},
        NearMiss{"Infinity", "if (i < n) y[i] = fmaxf(x[i], -INFINITY);",
                 "if (i < n) y[i] = x[i] != x[i] ? -INFINITY : fmaxf(x[i], -3e38f);"},
        NearMiss{"NegativeData", "if (i < n) y[i] = fmaxf(x[i], x[i + 1]);",
                 "if (i < n) y[i] = fmaxf(0, fmaxf(x[i], x[i + 1]));"},
        NearMiss{"RareBranch", "if (i < n) y[i] = a[i] == 50256 ? x[i] * 2 : x[i];",
                 "if (i < n) y[i] = a[i] == 50256 ? x[i] * 3 : x[i];"},
        NearMiss{"GuardedDivision", "if (i < n) out[i] = a[i] != 0 ? 90 / a[i] : -1;",
                 "if (i < n) out[i] = a[i] != 0 ? 90 / a[i] : 1;"},
        NearMiss{"StrayZero", "if (i < n) y[i] = x[i];", "if (i <= n) y[i] = i < n ? x[i] : 0;"},
        NearMiss{"DroppedAssert", "if (i < n) { assert(a[i] < 1000); out[i] = a[i]; }", "if (i < n) out[i] = a[i];"},
        NearMiss{"AddedAssert", "if (i < n) out[i] = a[i];", "if (i < n) { assert(a[i] >= 0); out[i] = a[i]; }"}),
    [](const auto& info) { return info.param.name; });

TEST(FurtherLaunches, OnWhichTheSourceIsWrongAreDropped) {
  // Each conversion is right wherever the source is.
  for (const auto& [source, converted] : std::vector<std::pair<std::string, std::string>>{
           {"if (i < n) out[i] = a[i] + 1 > a[i] ? i : -1;", "if (i < n) out[i] = i;"},
           {"if (i < n) { int q = 60 / m; out[i] = m ? i : 2; if (i == 7) y[0] = q; }",
            "if (i < n) { out[i] = i; if (i == 7) y[0] = 60 / m; }"},
           {"if (i < n) out[i * m] = i;", "if (i < n) out[i * m] = m == 0 && i > 0 ? -1 : i;"},
           {"if (i < n) y[i] = x[a[i]];", "if (i < n) y[i] = x[max(a[i], 0)];"}}) {
    const sim::CheckResult result = checked(source, programOf(converted), tame);
    EXPECT_EQ(result.verdict, Verdict::Matches) << source << result.detail;
    EXPECT_THAT(result.diagnostics, testing::IsEmpty()) << source;
  }
}

TEST(FurtherLaunches, LeaveRoomForAnotherOrderOfAReduction) {
  const std::string row = "if (i >= n) return; const float* r = x + i * m; float s = 0, q = 0, top = -INFINITY;";
  for (const std::string body :
       {"for (int j = 0; j < m; ++j) { float k = fmaxf(top, r[j]); s = s * expf(top - k) + expf(r[j] - k); top = k; }"
        "y[i] = top + logf(s);",
        "for (int j = 0; j < m; ++j) { s += r[j] * 0.1f; q += r[j] * r[j] * 0.01f; } y[i] = sqrtf(q / m - s * s / m / "
        "m);",
        "for (int j = 0; j < m; ++j) s += r[j] * 0.1f; y[i] = 1 / s; if (s > 0) out[i] = 1;",
        "for (int j = 0; j < m; ++j) top = fmaxf(top, r[j] * r[0]); out[i] = __float_as_int(top);"}) {
    const sim::CheckResult result = checked(row + body, programOf(row + body), tame);
    EXPECT_EQ(result.verdict, Verdict::Matches) << body << result.detail;
    EXPECT_GT(result.launches, 20);
  }
}

TEST(FurtherLaunches, RecordWhatTheLauncherRejects) {
  const std::string body = "if (i < n) y[i] = x[i];";
  tile::Program program = programOf(body);
  EXPECT_THAT(checked(body, program).rejections, testing::IsEmpty());
  program.conditions.push_back({LaunchExpr::leaf(LaunchExpr::Kind::Grid), LaunchExpr::constant(2), "too wide"});
  const sim::CheckResult result = checked(body, program, tame);
  EXPECT_EQ(result.verdict, Verdict::Matches);
  EXPECT_THAT(result.rejections, testing::Contains(HasSubstr("too wide")));
  EXPECT_THAT(result.detail, HasSubstr("too wide"));
}

TEST(FurtherLaunches, RunFallbacksThatTheLauncherWouldNotPick) {
  const std::string body = "if (i < n) y[i] = x[i];";
  tile::Program program = programOf(body);
  program.suits.clear();
  tile::Program middle = program;
  middle.fallback = std::make_shared<tile::Program>(programOf("if (i < n) y[i] = -x[i];"));
  program.fallback = std::make_shared<tile::Program>(middle);
  EXPECT_EQ(checked(body, program).verdict, Verdict::Differs);
  EXPECT_EQ(checked(body).programsNotRun, 0);
}

TEST(Audit, FindsWritesThatNothingOrders) {
  // In the simulator's own order the last write wins, so the buffers agree.
  EXPECT_THAT(
      checked("if (i % 64 == 63) out[blockIdx.x] = i;", programOf("out[blockIdx.x] = i;", Form::Faithful)).detail,
      HasSubstr("two lanes write different values to out[0]"));
  EXPECT_THAT(checked("if (i == gridDim.x * 64 - 64) *out = i + 1;",
                      programOf("if (threadIdx.x == 0) *out = i + 1;", Form::Faithful), tame)
                  .detail,
              HasSubstr("two blocks write different values to out[0]"));
  EXPECT_EQ(checked("*out = 7;").verdict, Verdict::Matches);
}

TEST(Audit, FindsAccessesOutsideAnArray) {
  const std::string copy = "if (i < n) y[i] = x[i];";
  EXPECT_THAT(checked(copy, programOf("if (i < n) { y[i] = x[i]; y[i + 100000] = 1; }", Form::Faithful), tame).detail,
              HasSubstr("writes y[100000], which is out of bounds"));
  EXPECT_THAT(checked(copy, programOf("if (i < n) y[i] = x[i] + x[i + 100000];", Form::Faithful), tame).detail,
              HasSubstr("reads x[100000], which is out of bounds"));
}

TEST(Misalignment, IsAFaultOfTheSourceThatInferenceAvoids) {
  const std::string body = "y[i] = *(const float*)((const char*)x + a[blockIdx.x] * m + a[0] * (size_t)n);";
  const sim::CheckResult inferred = checked(body);
  EXPECT_EQ(inferred.verdict, Verdict::Matches) << inferred.detail;
  EXPECT_THAT(inferred.diagnostics, testing::IsEmpty());
  const sim::CheckResult odd = checked(body, programOf("y[i] = 1;"), tame);
  EXPECT_EQ(odd.obstacle, Obstacle::SourceFault) << odd.detail;
  EXPECT_THAT(odd.detail, HasSubstr("the source makes a misaligned access"));
  EXPECT_THAT(odd.diagnostics, testing::IsEmpty());
}

TEST(Asserts, AreSatisfiedByInference) {
  for (const std::string asserts : {"assert(n % 48 == 0); assert(m == 80);", "assert(n > 10000 && n % 7 == 0);",
                                    "assert(n % m == 0 && m > 20);", "assert((n & (n - 1)) == 0); assert(m == n);"}) {
    const sim::CheckResult result = checked(asserts + "if (i < n) y[i] = x[i] + m;");
    EXPECT_EQ(result.verdict, Verdict::Matches) << asserts << result.detail;
  }
}

} // namespace
} // namespace tilescope::check
