#include "tests/trial/trial.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <random>

// Kernels that are, or nearly are, what lifting by evaluation recognises. Each is compared with its conversion on the
// sizes and the data that would tell the two apart.

namespace tilescope::test {
namespace {

constexpr int elements = 2400;

enum class Data { Ordinary, Ties, SomeNaN, SomeInfinite, AllLowest };
constexpr std::array anyData{Data::Ordinary, Data::Ties, Data::SomeNaN, Data::SomeInfinite, Data::AllLowest};
constexpr std::array finiteData{Data::Ordinary, Data::Ties};

std::vector<sim::Number> valuesOf(Data data) {
  std::mt19937 random; // NOLINT(cert-msc51-cpp): a test must be the same every time.
  std::vector<sim::Number> values;
  for (int at = 0; at < elements; ++at) {
    const bool isRare = random() % 50 == 0;
    values.emplace_back(data == Data::AllLowest                ? -INFINITY
                        : data == Data::Ties                   ? static_cast<double>(random() % 3)
                        : data == Data::SomeNaN && isRare      ? NAN
                        : data == Data::SomeInfinite && isRare ? INFINITY
                                                               : static_cast<double>(random() % 2000) / 500 - 2);
  }
  return values;
}

std::string kernelWith(const std::string& body) {
  return R"(
    #define ROW(n) for (int i = t; i < n; i += 32)
    #define LANES for (int o = 16; o > 0; o /= 2)
    #define OTHER(v) __shfl_xor_sync(~0u, v, o)
    __global__ void k(const float* x, float* y, float* z, int* where, int n, int m) {
      int t = threadIdx.x, b = blockIdx.x, g = b * 32 + t;)" +
         body + "}";
}

/// Compares on rows that are ragged, whole, empty and shorter than a warp. True if evaluation has lifted it wholly.
bool check(const std::string& body, std::span<const Data> inputs = finiteData, int blocks = 6) {
  SCOPED_TRACE(body);
  static frontend::Frontend frontend;
  const auto kernel = parseOnlyKernel(frontend, kernelWith(body));
  if (!kernel) {
    ADD_FAILURE() << kernel.error();
    return false;
  }
  const Dim3 block{32, 1, 1};
  const Translation translation = translate(*kernel, {.block = block, .strategy = lift::Strategy::Evaluate});
  int matches = 0;
  for (const auto& [n, m] : {std::pair<int64_t, int64_t>{70, 5}, {64, 1}, {0, 3}, {1, 0}, {7, 40}})
    for (const Data data : inputs) {
      sim::LaunchFile file{.grid = {std::to_string(blocks)}, .sharedBytes = "512", .scalars = {{"n", n}, {"m", m}}};
      file.arrays["x"].values = valuesOf(data);
      for (const char* output : {"y", "z", "where"}) file.arrays[output].count = std::to_string(elements);
      const sim::CheckResult result =
          sim::check(*kernel, translation.program, sim::inferLaunch(*kernel, {block, file}).value());
      using enum sim::CheckResult::Obstacle;
      EXPECT_FALSE(result.disagrees || result.obstacle == Rejected || result.obstacle == Rounding) << result.detail;
      matches += result.verdict == sim::Verdict::Matches ? 1 : 0;
    }
  EXPECT_GT(matches, 0);
  const auto evaluates = [](const PassRecord& pass) { return pass.name == "evaluate" && pass.applied; };
  return translation.form == Form::Lifted && std::ranges::any_of(translation.passes, evaluates);
}

constexpr const char* rescalingStep = "float next = fmaxf(M, v); d = d * expf(M - next) + expf(v - next); M = next;";
constexpr const char* branchingStep = "if (v > M) { d = d * expf(M - v) + 1; M = v; } else d += expf(v - M);";
constexpr const char* rescalingMerge =
    "float next = fmaxf(M, A); d = d * expf(M - next) + D * expf(A - next); M = next;";
constexpr const char* branchingMerge = "if (A > M) { d = D + d * expf(M - A); M = A; } else d += D * expf(A - M);";

std::string logSumExp(std::string_view step, std::string_view merge, std::string_view start = "M = -1e30f, d = 0") {
  return fmt::format(R"(
    float {};
    ROW(n) {{ float v = x[b * n + i]; {} }}
    LANES {{ float A = OTHER(M), D = OTHER(d); {} }}
    if (t == 0) y[b] = M + logf(d);)",
                     start, step, merge);
}

TEST(NearOnlineSoftmax, AnInfinityGivesNaNOnlyWhereItIsSubtractedFromItself) {
  for (const char* step : {rescalingStep, branchingStep})
    for (const char* merge : {rescalingMerge, branchingMerge}) EXPECT_TRUE(check(logSumExp(step, merge), anyData));
  EXPECT_TRUE(check(fmt::format("float M = -1e30f, d = 0; for (int i = 0; i < n; ++i) {{ float v = x[g * n + i]; {} }}"
                                "y[g] = d;",
                                branchingStep),
                    anyData, 1));
  check(logSumExp("if (v > M) { d = d * expf(M - v) + z[i]; M = v; } else d += z[i] * expf(v - M);", branchingMerge),
        anyData);
}

TEST(NearOnlineSoftmax, TheStartTakesPart) {
  EXPECT_TRUE(check(logSumExp(rescalingStep, rescalingMerge, "M = 0, d = 1"), anyData));
}

TEST(NearOnlineSoftmax, RescalesWronglyOrNotAtAll) {
  for (const char* step : {"M = fmaxf(M, v); d += expf(v - M);",
                           "float next = fmaxf(M, v); d = d * expf(M - next) + expf(v - M); M = next;",
                           "float next = fmaxf(M, v); d = d * exp2f(M - next) + expf(v - next); M = next;"})
    check(logSumExp(step, rescalingMerge, "M = 0, d = 0"));
}

std::string argmax(std::string_view start, std::string_view beats, std::string_view merges) {
  return fmt::format(R"(
    float v = -INFINITY; {};
    ROW(n) {{ float e = x[b * n + i]; if ({}) {{ v = e; at = i; }} }}
    LANES {{ float V = OTHER(v); auto I = OTHER(at); if ({}) {{ v = V; at = I; }} }}
    if (t == 0) where[b] = at;)",
                     start, beats, merges);
}

constexpr const char* lowestWins = "V > v || (V == v && I < at)";

TEST(NearArgmax, TiesGoWhereTheSourceSendsThem) {
  EXPECT_TRUE(check(argmax("int at = -1", "e > v", lowestWins), anyData));
  EXPECT_TRUE(check(argmax("int at = -1", "e > v", "V > v"), anyData));
  check(argmax("int at = -1", "e >= v", lowestWins), anyData);
  check(argmax("int at = -1", "e > v", "V > v || (V == v && I > at)"), anyData);
}

TEST(NearArgmax, AnElementMayWinATieWithTheStart) {
  constexpr const char* beats = "e > v || (e == v && i < at)";
  EXPECT_TRUE(check(argmax("int at = -1", beats, lowestWins), anyData));
  check(argmax("int at = 2147483647", beats, lowestWins), anyData);
  check(argmax("unsigned at = ~0u", beats, lowestWins), anyData);
}

TEST(NearArgmax, AnIndexTravelsWithAnotherThreadsValue) {
  check(R"(
    float v = -INFINITY, V[4]; int at = 0, I[2];
    ROW(n) if (x[b * n + i] > v) { v = x[b * n + i]; at = i; }
    for (int j = 0; j < 4; ++j) V[j] = __shfl_sync(~0u, v, j);
    for (int j = 0; j < 2; ++j) I[j] = __shfl_sync(~0u, at, j);
    float low = V[1] > V[0] ? V[1] : V[0], high = V[3] > V[2] ? V[3] : V[2];
    if (t == 0) where[b] = high > low ? (V[3] > V[2] ? I[1] : I[0]) : (V[1] > V[0] ? I[1] : I[0]);)");
}

bool checkWelford(std::string_view guard, std::string_view count, std::string_view start = "mean = 0") {
  return check(fmt::format(R"(
    float {}, squares = 0; int count = 0;
    for (int i = 0; i < n; ++i)
      if ({}) {{ float v = x[g * n + i], d = v - mean; mean += d / ({}); squares += d * (v - mean); }}
    y[g] = mean; z[g] = squares;)",
                           start, guard, count),
               finiteData, 1);
}

TEST(NearWelford, AGuardDoesNotShowThatTheLoopRuns) { EXPECT_TRUE(checkWelford("i < m", "++count")); }
TEST(NearWelford, TheCounterAlsoCountsSkippedElements) { checkWelford("(i & 1) < m", "i + 1"); }
TEST(NearWelford, TheStartTakesPart) { checkWelford("true", "i + 2", "mean = 1"); }

TEST(NearScan, SkipsOrRepeatsElements) {
  const auto scan = [](std::string_view test) {
    return check(fmt::format(R"(
      float v = g < n ? x[g] : 0;
      for (int o = 1; o < 32; o *= 2) {{ float u = __shfl_up_sync(~0u, v, o); if ({}) v += u; }}
      if (g < n) y[g] = v;)",
                             test));
  };
  EXPECT_TRUE(scan("t >= o"));
  for (const char* test : {"t > o", "t >= o && o < 16", "t % 16 >= o", "true"}) scan(test);
}

TEST(NearScan, AnElementThatIsNotStoredIsStillAdded) {
  for (const char* guard : {"g > n", "g != n"})
    EXPECT_TRUE(check(fmt::format(
        "if ({}) {{ float sum = 0; for (int j = 0; j < 32; ++j) if (j <= t) sum += x[b * 32 + j]; y[g] = sum; }}",
        guard)));
}

TEST(NearSum, AConstantIsSubtractedFromEachTerm) {
  for (const char* loop : {"ROW(n)", "for (int i = n - 1 - t; i >= 0; i -= 32)"})
    check(fmt::format(R"(
      float sum = 0;
      {} {{
        float2 v = ((const float2*)x)[i];
        sum += floorf(v.x + 8000000.f) - 8000000.f;
        sum += floorf(v.y + 8000000.f) - 8000000.f;
      }}
      LANES sum += OTHER(sum);
      if (t == 0) y[b] = sum;)",
                      loop));
}

TEST(NearSum, AnIdleThreadsCounterWouldWrap) {
  EXPECT_TRUE(check(R"(
    int first = x[g] > 0 ? 2147483647 - (x[g] > 1) : x[g] < -1, count = 0;
    for (int j = max(first, g - 2); j < g; ++j) ++count;
    where[g] = count;)"));
}

std::string afterExponentials(std::string_view rest) {
  return fmt::format(R"(
    x += b * n; y += b * n; float sum = 0;
    ROW(n) {{ y[i] = expf(x[i]); sum += expf(x[i]); }}
    LANES sum += OTHER(sum);
    __syncthreads(); {})",
                     rest);
}

TEST(NearRow, TheSecondLoopWalksDifferently) {
  EXPECT_TRUE(check(afterExponentials("ROW(n) y[i] /= sum;")));
  for (const char* rest : {"ROW(n - 1) y[i] /= sum;", "ROW(n - 1) z[b * n + i] = y[i + 1] / sum;",
                           "if (m > 2) ROW(n) y[i] /= sum;", "ROW(n) if (i % 2) y[i] /= sum;"})
    check(afterExponentials(rest));
  check(afterExponentials("ROW(n + m) z[i] = y[i] / sum;"), finiteData, 1);
}

TEST(NearRow, AStoreBetweenTheLoopsOutlivesTheFirst) {
  EXPECT_TRUE(check(afterExponentials("z[g] = sum; ROW(n) y[i] /= sum; where[g] = z[g] > n;")));
  EXPECT_TRUE(check(afterExponentials("z[g] = 1; where[g] = 2; ROW(n) y[i] /= sum; z[g] = sum;")));
}

TEST(NearRow, PartOfASharedRowIsWrittenAgain) {
  for (const char* update : {"ROW(m) row[i] = 2;", "if (m > 2) ROW(n) row[i] = 2;", "if (t == 0) row[3] = 2;"})
    check(fmt::format(R"(
      extern __shared__ float row[];
      ROW(n) row[i] = x[b * n + i];
      __syncthreads(); {} __syncthreads();
      ROW(n) y[b * n + i] = row[i];)",
                      update));
}

} // namespace
} // namespace tilescope::test
