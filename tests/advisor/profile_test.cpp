#include "core/advisor/profile/profiler.h"
#include "tests/advisor/inspected.h"
#include "tests/support/sources.h"

namespace tilescope::advisor {
namespace {

using testing::HasSubstr;

Profile profileOf(const std::string& body, const std::string& launch) {
  const sim::LaunchFile file = launchFile(launch);
  return profileLaunch(test::kernelFrom(kernelOf(body)), {file.block.value(), file}).value();
}

std::string transposeWith(const std::string& declaration, const std::string& write, const std::string& read) {
  return kernelOf(declaration + "\nint x = t % 32, y = t / 32;\n" + write +
                  " = in[t];\n__syncthreads();\nout[t] = " + read + ";");
}

Padding paddingOf(const KernelResult& kernel) { return kernel.inspection->profile->arrays.back().padding.value(); }

TEST(Profile, DescribesEachAccess) {
  const Profile profile = profileOf("if (i < n)\nout[i] = 2 * in[4 * i] + 1;", launchOf(2, 64, 100, 400));
  ASSERT_EQ(profile.accesses.size(), 2);
  const AccessProfile& load = profile.accesses[0];
  EXPECT_EQ(load.range.line, 3);
  EXPECT_EQ(load.counters.requests, 4);
  EXPECT_EQ(load.counters.transactions, 50);
  EXPECT_EQ(load.counters.idealTransactions, 13);
  EXPECT_EQ(load.laneStride, 16);
  EXPECT_EQ(load.sample.value().offsets[31], 31 * 16);
  EXPECT_EQ(load.touches.counts.size(), 400);
  EXPECT_EQ(load.touches.counts[4], 1);
  EXPECT_EQ(load.touches.counts[5], 0);
  EXPECT_DOUBLE_EQ(profile.totals.coalescing, 26.0 / 63);
  EXPECT_EQ(profile.work.flops, 200);
  EXPECT_EQ(profile.work.bytes, 63 * 32);
  EXPECT_FALSE(profile.isSampled);
  ASSERT_EQ(trafficByLine(profile).size(), 1);
  EXPECT_EQ(trafficByLine(profile)[0].globalBytes, 63 * 32);
}

TEST(Profile, LanesJoinAgainAfterABranchWithAShuffle) {
  const Profile profile =
      profileOf("float v = 1; if (t < 16) v = __shfl_xor_sync(0xffff, v, 1);\nout[t] = v;", launchOf(1, 32, 0, 32));
  EXPECT_EQ(profile.totals.storeRequests, 1);
}

TEST(Profile, ScalesAHugeGridWithoutMakingItsArrays) {
  const int64_t n = 1'000'000'007;
  const Profile profile = profileOf("if (i < n) out[i] = in[i] + 1;", launchOf((n + 255) / 256, 256, n, n));
  EXPECT_TRUE(profile.isSampled);
  EXPECT_THAT(profile.method, HasSubstr("sampled"));
  EXPECT_EQ(profile.totals.loadRequests, (n + 31) / 32);
  EXPECT_EQ(profile.totals.storeSectors, (n + 7) / 8);
  EXPECT_NEAR(profile.work.flops, n, 1);
}

TEST(Profile, SampledIterationsAddUpToTheWholeLoop) {
  for (const char* loop :
       {"for (int j = t; j < n; j += 64) sum += in[j];", "for (int j = n - 1 - t; j >= 0; j -= 64) sum += in[j];",
        "for (int a = 0; a < 40; ++a) for (int j = t; j < n; j += 64) { sum += in[j]; }",
        "int stage = 0; for (int j = t; j < n; j += 64) { sum += in[stage * 512 + t]; stage = (stage + 1) % 5; }",
        "int stage = 0; for (int j = t; j < n; j += 64) { sum += in[stage * 512 + t]; if (++stage == 5) stage = 0; }",
        "const float *p = in + t; for (int j = 0; j != n / 64; ++j, p += 64) { sum += *p; __syncthreads(); }"}) {
    SCOPED_TRACE(loop);
    const simt::Kernel kernel = test::kernelFrom(kernelOf(std::string("float sum = 0;") + loop + "out[i] = sum;"));
    const sim::LazyLaunch launch =
        sim::lazyLaunchOf(kernel, {{64, 1, 1}, launchFile(launchOf(5, 64, 3001, 3001))}).value();
    const Profile exact = observe(kernel, launch, {}).profile;
    const Profile sampled = observe(kernel, launch, {}, 100).profile;
    ASSERT_FALSE(exact.isSampled);
    EXPECT_THAT(sampled.method, HasSubstr("some iterations"));
    EXPECT_EQ(sampled.totals.loadRequests, exact.totals.loadRequests);
    EXPECT_EQ(sampled.totals.loadSectors, exact.totals.loadSectors);
    EXPECT_EQ(sampled.work.flops, exact.work.flops);
  }
}

TEST(Profile, ALaunchTooLargeToCheckIsCountedAndCheckedAtAnotherSize) {
  const Conversion result =
      Converter().convert({kernelOf("if (i < n) out[i] = in[i];"), "k.cu"},
                          {.launch = launchFile(launchOf(1 << 20, 256, 1 << 28, 1 << 28)), .inspect = true});
  EXPECT_FALSE(result.hasErrors());
  EXPECT_EQ(result.kernels[0].verdict, sim::Verdict::Matches);
  EXPECT_THAT(result.kernels[0].verdictDetail, HasSubstr("too large"));
  EXPECT_EQ(result.kernels[0].inspection->profile->totals.loadSectors, 1 << 25);
  // 2 GiB at nine tenths of 3352 GB/s.
  const Prediction& prediction = result.kernels[0].inspection->prediction.value();
  EXPECT_NEAR(prediction.ceilings.front().seconds, 0.712e-3, 0.001e-3);
  EXPECT_GT(prediction.seconds, prediction.ceilings.front().seconds);
}

TEST(Profile, SaysWhereAFaultEndedIt) {
  const Profile profile = profileOf("out[i] = 1;", launchOf(4, 64, 0, 100));
  EXPECT_FALSE(profile.isComplete);
  EXPECT_THAT(profile.method, HasSubstr("out-of-bounds access"));
}

TEST(Padding, ItsEditEndsTheConflicts) {
  std::string source = transposeWith("__shared__ float tile[32][1 << 5];", "tile[y][x]", "tile[x][y]");
  const KernelResult before = inspected(source, launchOf(1, 1024, 0, 1024));
  const Padding padding = paddingOf(before);
  EXPECT_TRUE(padding.endsConflicts);
  EXPECT_THAT(said(before, "W401"), HasSubstr("32-way"));
  EXPECT_THAT(said(before, "W401"), HasSubstr("tile[32][33]"));
  const SourceEdit edit = padding.edit.value();
  source.replace(source.find('\n') + edit.range.column, edit.range.endColumn - edit.range.column, edit.replacement);
  EXPECT_THAT(source, HasSubstr("tile[32][(1 << 5) + 1];"));
  const MemoryTotals after = inspected(source, launchOf(1, 1024, 0, 1024)).inspection->profile->totals;
  EXPECT_EQ(after.bankConflicts, 0);
  EXPECT_EQ(after.sharedLoadWavefronts + after.sharedStoreWavefronts, padding.wavefrontsAfter);
}

TEST(Padding, IsNoEditWhereIndicesWouldHaveToChange) {
  const std::string launch = launchOf(1, 1024, 0, 1024);
  const Padding flat =
      paddingOf(inspected(transposeWith("__shared__ float tile[1024];", "tile[t]", "tile[x * 32 + y]"), launch));
  EXPECT_THAT(flat.advice, HasSubstr("i + i / 32"));
  EXPECT_FALSE(flat.edit);
  EXPECT_FALSE(
      paddingOf(inspected(transposeWith("__shared__ float tile[32][32];", "(&tile[0][0])[t]", "tile[x][y]"), launch))
          .edit);
}

TEST(Resources, OccupancyIsThatOfTheCalculator) {
  const Gpu& h100 = gpuFor(90);
  EXPECT_EQ(occupancyOf(h100, 256, 32, 0).fraction, 1);
  EXPECT_EQ(occupancyOf(h100, 256, 33, 0).blocks, 6);
  EXPECT_EQ(occupancyOf(h100, 32, 16, 0).limitedBy, "blocks");
  EXPECT_EQ(occupancyOf(h100, 128, 16, 48 << 10).blocks, 4);
  EXPECT_EQ(occupancyOf(h100, 1024, 72, 0).blocks, 0);
  EXPECT_EQ(occupancyOf(gpuFor(87), 1024, 32, 0).warps, 32);
}

TEST(Resources, GpusGoByTheirDriversNames) {
  EXPECT_EQ(gpuNamed("NVIDIA A100-SXM4-80GB")->name, "A100");
  EXPECT_EQ(gpuNamed("rtx4090")->name, "RTX 4090");
  EXPECT_EQ(gpuNamed("NVIDIA L40S")->name, "L40S");
  EXPECT_EQ(gpuNamed("A1"), nullptr);
}

} // namespace
} // namespace tilescope::advisor
