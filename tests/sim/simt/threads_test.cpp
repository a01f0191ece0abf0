#include "core/simt/text.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Outcome = ThreadRun::Outcome;

std::vector<int> firstOf(const Simulated& simulated, int count) {
  EXPECT_EQ(simulated.problems(), "");
  std::vector<int> values = simulated.array("out");
  values.resize(count);
  return values;
}

TEST(SimArithmetic, FollowsTheGpuAtTheEdges) {
  const auto result = simulate(R"(int low = t - 2147483647 - 1, minus = t - 1, wide = t + 40; float big = t + 3e9f;
    out[0] = low / minus; out[1] = low % minus; out[2] = (t - 7) / 2; out[3] = (t - 7) % 2;
    out[4] = minus << wide; out[5] = low >> wide; out[6] = (unsigned)low >> wide;
    out[7] = (int)big; out[8] = (unsigned)-big; out[9] = (int)sqrtf(-big); out[10] = fminf(sqrtf(-big), 5);
    out[11] = (signed char)(t + 200);)",
                               1);
  EXPECT_THAT(firstOf(result, 12), ElementsAre(INT32_MIN, 0, -3, -1, 0, -1, 0, INT32_MAX, 0, 0, 5, -56));
}

TEST(SimArithmetic, RoundsAWideIntegerOnce) {
  // Just above the middle between two floats, but on it as a double.
  const auto result = simulate("out[0] = __float_as_int((float)((1LL << 60) + (1LL << 36) + 1 + t));", 1);
  EXPECT_THAT(firstOf(result, 1), ElementsAre(0x5d800001));
}

TEST(SimControl, CarriedValuesMayChangePlaces) {
  const auto result =
      simulate("int a = 1, b = 2; for (int i = 0; i < t; ++i) { int c = a; a = b; b = c; } out[t] = 10 * a + b;", 3);
  EXPECT_THAT(firstOf(result, 3), ElementsAre(12, 21, 12));
}

TEST(SimControl, RunsCountedLoops) {
  const auto kernel = simt::parseKernel(R"(kernel k {
    param out: tile<ptr<i32>> "int *"
    buffer out: i32 memory_space(global) param(out)
    parallel_region {
      %t: i32 = index thread_x
      %end: i32 = const 5
      %step: i32 = const 2
      %yes: i1 = const 1
      %sum: i32 = for %t, %end, %step, %end (%i: i32, %carried: i32) {
        %next: i32 = add %carried, %i
        yield %next
      }
      store out[%t], %sum when %yes
    }
  })");
  ASSERT_TRUE(kernel) << kernel.error();
  Launch launch{.block = {6, 1, 1}, .arguments = {{.memory = std::vector<uint8_t>(24)}}};
  ASSERT_TRUE(runThreads(*kernel, launch).finished());
  const std::vector<uint8_t>& out = launch.arguments[0].memory;
  EXPECT_THAT((std::vector<int>{out[0], out[4], out[20]}), ElementsAre(11, 9, 5));
}

TEST(SimControl, KeepsLocalArraysApartAcrossBarriers) {
  const auto result = simulate(
      "int a[4]; for (int i = 0; i < 4; ++i) a[i] = 10 * t + i; __syncthreads(); out[t] = a[(t + 1) % 4];", 4, 2);
  EXPECT_THAT(firstOf(result, 4), ElementsAre(1, 12, 23, 30));
}

TEST(SimControl, EndsAnEndlessLoop) {
  const auto result = simulate("while (out[1] == 0) out[0] += 1;", 1, 1, {.maxSteps = 100'000});
  EXPECT_EQ(result.run.outcome, Outcome::TooLong);
  EXPECT_THAT(result.problems(), StartsWith("E105 line 2"));
}

TEST(SimControl, StopsWhenAsked) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_EQ(simulate("while (out[1] == 0) out[0] += 1;", 1, 1, {.stop = source.get_token()}).run.outcome,
            Outcome::Stopped);
}

TEST(SimWarps, ShufflesKeepToTheirSegments) {
  const auto shuffled = [](const std::string& call) { return firstOf(simulate("out[t] = " + call + ";", 32), 8); };
  EXPECT_THAT(shuffled("__shfl_sync(~0u, t, 5, 4)"), ElementsAre(1, 1, 1, 1, 5, 5, 5, 5));
  EXPECT_THAT(shuffled("__shfl_up_sync(~0u, t, 2, 4)"), ElementsAre(0, 1, 0, 1, 4, 5, 4, 5));
  EXPECT_THAT(shuffled("__shfl_down_sync(~0u, t, 1, 4)"), ElementsAre(1, 2, 3, 3, 5, 6, 7, 7));
  EXPECT_THAT(shuffled("__shfl_xor_sync(~0u, t, 4, 4)"), ElementsAre(0, 1, 2, 3, 0, 1, 2, 3));
}

TEST(SimWarps, LanesMeetByMaskEvenInDifferentPlaces) {
  const auto result = simulate(R"(if (t < 2) out[t] = __shfl_xor_sync(0xf, t, 2);
    else if (t < 4) out[t] = __shfl_xor_sync(0xf, 10 * t, 2);
    else out[t] = __ballot_sync(0x30, t == 5);)",
                               6);
  EXPECT_THAT(firstOf(result, 6), ElementsAre(20, 30, 0, 1, 32, 32));
}

TEST(SimWarps, ExitedThreadsCountAsArrived) {
  const auto result =
      simulate("if (t >= 3) return; int n = __syncthreads_count(t > 0); out[t] = n + 10 * __ballot_sync(~0u, 1);", 64);
  EXPECT_THAT(firstOf(result, 4), ElementsAre(72, 72, 72, 0));
}

TEST(SimWarps, ActiveMaskGathersLanesAndLetsThemConverge) {
  const auto result = simulate("if (t % 2) out[t] = __activemask(); out[4 + t] = __activemask();", 4);
  EXPECT_THAT(firstOf(result, 8), ElementsAre(0, 10, 0, 10, 15, 15, 15, 15));
}

constexpr const char* lastWarpSum = R"(__shared__ int s[64]; s[t] = t; __syncthreads();
  if (t < 32) { QUALIFIER int* v = s;
    v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8]; v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1]; }
  if (t == 0) out[0] = s[0];)";

TEST(SimWarps, VolatileSharedAccessesSynchronise) {
  EXPECT_THAT(firstOf(simulate(std::string("#define QUALIFIER volatile\n") + lastWarpSum, 64), 1), ElementsAre(2016));
  EXPECT_EQ(simulate(std::string("#define QUALIFIER\n") + lastWarpSum, 64).run.outcome, Outcome::Race);
}

TEST(SimWarps, LanesThatSkipAStoreDoNotRunAheadIntoTheNextIteration) {
  const auto result = simulate(R"(__shared__ volatile int s[8]; s[t] = 1;
    for (int d = 1; d < 8; d *= 2) { int before = s[(t - d) & 7]; if (t % 2 == 0) s[t] += before; }
    out[t] = s[t];)",
                               8);
  EXPECT_THAT(firstOf(result, 4), ElementsAre(8, 1, 8, 1));
}

TEST(SimFaults, NameAnAccessOutOfBounds) {
  EXPECT_EQ(simulate("out[t - 1] = 1;", 4).problems(),
            "E302 line 2: out-of-bounds access: thread 0 of block 0 writes out[-1], but 'out' has 256 elements\n");
  EXPECT_THAT(simulate("__shared__ int s[4]; s[t] = t; __syncthreads();\nout[t] = s[t + 1];", 4).problems(),
              AllOf(StartsWith("E302 line 3"), HasSubstr("thread 3 of block 0 reads s[4]")));
  EXPECT_THAT(simulate("out[(1LL << 62) + t] = 1;", 1).problems(), StartsWith("E302"));
}

TEST(SimFaults, NameABarrierThatLiveThreadsMiss) {
  EXPECT_THAT(simulate("if (t < 2) __syncthreads();\n__syncthreads();", 4).problems(),
              AllOf(StartsWith("E301 line 2"), HasSubstr("thread 2 of block 0, which waits at the barrier at line 3")));
  EXPECT_THAT(simulate("if (t < 2) out[t] = __shfl_sync(~0u, t, 0);\n__syncthreads();", 4).problems(),
              StartsWith("E301 line 2"));
  EXPECT_THAT(simulate("out[t] = __shfl_sync(1, t, 0);", 2).problems(),
              HasSubstr("with the mask 0x00000001, which does not include"));
}

TEST(SimFaults, NameUndefinedValuesThatMatter) {
  EXPECT_THAT(
      simulate("__shared__ int s[8]; s[t] = t; __syncthreads(); int v = s[t + 1];\nout[t] = v;", 4).problems(),
      AllOf(StartsWith("W301 line 2: 's' is read before it is initialised"), HasSubstr("a store to 'out' at line 3")));
  EXPECT_THAT(simulate("int a[2]; a[t] = 0; out[a[1 - t]] = 1;", 1).problems(), HasSubstr("is used in an address"));
  EXPECT_THAT(simulate("out[t] = __shfl_down_sync(~0u, t, 1);", 4).problems(),
              HasSubstr("a shuffle reads from an inactive lane"));
  EXPECT_THAT(simulate("if (8 / t > 1) out[t] = 1;", 2).problems(), HasSubstr("divided by zero"));
  EXPECT_EQ(
      simulate("__shared__ int s[1]; if (blockIdx.x == 0) s[t] = 1; if (blockIdx.x) *out = *s;", 1, 2).run.outcome,
      Outcome::Undefined);
}

TEST(SimFaults, IgnoreUndefinedValuesThatAreDropped) {
  const auto result = simulate(R"(int next = __shfl_down_sync(~0u, t, 1), ratio = 6 / t;
    out[t] = (t < 2 ? next : 0) + (t != 0 & ratio > 4);)",
                               3);
  EXPECT_THAT(firstOf(result, 3), ElementsAre(1, 3, 0));
}

TEST(SimRaces, AreReportedWithBothAccesses) {
  EXPECT_EQ(simulate("__shared__ int s[2]; s[t] = t;\nout[t] = s[1 - t];", 2).problems(),
            "E300 line 3: data race: thread 1 of block 0 reads s[0] at line 3, and thread 0 of block 0 writes it at "
            "line 2\n");
}

TEST(SimRaces, ASecondRunStartsFromTheSameMemory) {
  const auto result = simulate("int v = out[1]; out[4 + t] = t == 1 ? v : 7; if (t == 1) out[1] = v + 3;", 2);
  EXPECT_THAT(firstOf(result, 6), ElementsAre(0, 3, 0, 0, 7, 0));
}

struct RaceCase {
  std::string name;
  std::string body;
  int threads;
  int blocks;
  bool races;
};

class SimRace : public testing::TestWithParam<RaceCase> {};

TEST_P(SimRace, IsJudgedAlikeInEveryOrder) {
  const RaceCase& race = GetParam();
  Simulated result = simulate(race.body, race.threads, race.blocks);
  for (uint32_t order = 0; order < 4; ++order) {
    Launch launch = result.before;
    result.run = runThreads(result.kernel, launch, {.order = order});
    EXPECT_EQ(result.run.outcome, race.races ? Outcome::Race : Outcome::Finished) << order << result.problems();
  }
}

std::string lastBlockSums(const std::string& fence) {
  return "__shared__ bool last; out[8 + blockIdx.x * 2 + t] = t + 1; " + fence + R"( __syncthreads();
    if (t == 0) last = atomicAdd(out, 1) == gridDim.x - 1;
    __syncthreads();
    if (last && t == 1) { for (int i = 0; i < 6; ++i) out[1] += out[8 + i]; out[0] = 0; })";
}

INSTANTIATE_TEST_SUITE_P(
    All, SimRace,
    testing::Values(
        RaceCase{"TwoWrites", "out[0] = t + 1;", 2, 1, true},
        RaceCase{"TwoWritesOfOneValue", "out[0] = 7; out[1 + t] = out[0];", 64, 2, false},
        RaceCase{"OneValueAndThenAnother", "out[0] = 7; if (t == 1) out[0] = 8;", 2, 1, true},
        RaceCase{"BetweenBlocks", "out[t] += 1; __syncthreads();", 4, 2, true},
        RaceCase{"AcrossABarrier", "out[t] = t; __syncthreads(); out[64 + t] = out[63 - t];", 64, 1, false},
        RaceCase{"WriteAfterReads", "out[1 + t] = out[0]; if (t == 63) out[0] = 1;", 64, 1, true},
        RaceCase{"DroppedRead", "int v = out[min(t, 5)]; out[64 + t] = t <= 5 ? v : 0; if (t <= 5) out[t] = v + 1;", 64,
                 1, false},
        RaceCase{"ReadThatOneThreadUses", "int v = out[0]; out[64 + t] = t == 9 ? v : 0; if (t == 40) out[0] = 1;", 64,
                 1, true},
        RaceCase{
            "UsedBeforeABarrierAndDroppedAfter",
            "out[64 + t] = *out; __syncthreads(); int v = *out; out[64 + t] += t > 99 ? v : 1; if (t == 40) *out = 1;",
            64, 1, false},
        RaceCase{"ReadThatReachesTheOutputThroughShared",
                 "__shared__ int s[4]; s[t] = out[t + 1]; out[t] = 1; __syncthreads(); if (t == 0) out[9] = s[2];", 4,
                 1, true},
        RaceCase{"WithinASyncedWarp", "out[t] = t; __syncwarp(); out[64 + t] = out[t ^ 1];", 64, 1, false},
        RaceCase{"BetweenSyncedWarps", "out[t] = t; __syncwarp(); out[64 + t] = out[t ^ 32];", 64, 1, true},
        RaceCase{"OutsideTheMask", "out[t] = t; __syncwarp(t < 2 ? 3 : 12); out[8 + t] = out[t ^ 2];", 4, 1, true},
        RaceCase{"ThroughTwoMasks",
                 "if (t == 0) out[0] = 1; if (t < 2) __syncwarp(3); if (t > 0) __syncwarp(6); "
                 "if (t == 2) out[1] = out[0];",
                 3, 1, false},
        RaceCase{"NeighbouringBytes", "((char*)out)[t] = t;", 8, 1, false},
        RaceCase{"ByteInAWord", "if (t == 0) out[0] = -1; else ((char*)out)[2] = 5;", 2, 1, true},
        RaceCase{"Atomics", "atomicAdd(out, t); atomicMax(out + 1, out[1] < t ? t : 0);", 64, 2, false},
        RaceCase{"ClearedBesideAtomics", "if (blockIdx.x + t == 0) *out = 0; atomicAdd(out, 1);", 4, 2, true},
        RaceCase{"FencedHandOver", lastBlockSums("__threadfence();"), 2, 3, false},
        RaceCase{"UnfencedHandOver", lastBlockSums(""), 2, 3, true}),
    [](const auto& test) { return test.param.name; });

} // namespace
} // namespace tilescope::sim
