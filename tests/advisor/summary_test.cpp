#include "core/comparison/comparison.h"
#include "tests/advisor/inspected.h"

namespace tilescope::advisor {
namespace {

using comparison::Change;
using testing::HasSubstr;

const std::string transpose = R"(__global__ void flip(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}
)";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

const std::string padded = replaced(transpose, "[32][32]", "[32][33]");

std::string squareOf(int size) {
  return R"({"grid": ["n / 32", "n / 32"], "block": [32, 8], "args": {"n": )" + std::to_string(size) + "}}";
}

Summary summaryOf(const KernelResult& kernel, const std::optional<Measurement>& measured = {}) {
  return summarise(*kernel.inspection, kernel.diagnostics, measured);
}

double secondsOf(const KernelResult& kernel) { return kernel.inspection->model->prediction.seconds; }

comparison::State stateOf(const std::string& text, const std::string& launch) {
  return {std::make_shared<KernelResult>(inspected(text, launch)), "k.cu", text};
}

TEST(Summary, TheGainOfAPaddingIsWhatThePaddedKernelIsModelledToHave) {
  const KernelResult before = inspected(transpose, squareOf(4096)), after = inspected(padded, squareOf(4096));
  const Summary summary = summaryOf(before);
  EXPECT_EQ(summary.source.limitedBy, "L1 and shared memory");
  const CostlyLine& worst = summary.lines.at(0);
  EXPECT_EQ(worst.range.line, 7);
  EXPECT_THAT(worst.cause, HasSubstr("32-way bank conflict"));
  EXPECT_TRUE(worst.edit && !worst.isBound);
  EXPECT_GT(worst.gain, 1.3);
  EXPECT_NEAR(worst.gain.value(), secondsOf(before) / secondsOf(after), 0.05);
  for (const CostlyLine& line : summaryOf(after).lines) EXPECT_FALSE(line.gain && !line.isBound) << line.cause;
}

TEST(Summary, TheGainOfCoalescingIsNearWhatTheCoalescedKernelIsModelledToHave) {
  const std::string copy = "__global__ void k(const float* in, float* out, int n) {\n"
                           "  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;\n"
                           "  for (int j = 0; j < 32; j += 8) {\n"
                           "    float value = in[(y + j) * n + x];\n"
                           "    out[(y + j) * n + x] = value; }\n}\n";
  const KernelResult strided = inspected(replaced(copy, "out[(y + j) * n + x]", "out[x * n + y + j]"), squareOf(4096));
  const CostlyLine worst = summaryOf(strided).lines.at(0);
  EXPECT_EQ(worst.range.line, 5);
  EXPECT_THAT(worst.cause, HasSubstr("uncoalesced: 32 sectors per request, ideal 4"));
  EXPECT_NEAR(worst.gain.value() * secondsOf(inspected(copy, squareOf(4096))) / secondsOf(strided), 1, 0.15);
}

TEST(Summary, MeasuredTimesReplaceModelledOnesAndAreNeverMixedWithThem) {
  const KernelResult kernel = inspected(padded, squareOf(4096));
  EXPECT_EQ(summaryOf(kernel).basis, "Modelled on the H100");
  Measurement run{.card = "Card", .sourceSeconds = 100e-6, .conversionSeconds = 400e-6, .peakGbPerSecond = 2000};
  const Summary summary = summaryOf(kernel, run);
  EXPECT_EQ(summary.answer, "cuTile is 4.0 times as slow");
  EXPECT_NEAR(summary.source.uses.at(0).share, 2 * 4 * 4096.0 * 4096 / 100e-6 / 2000e9, 0.01);
  EXPECT_TRUE(summary.source.uses.at(0).isMeasured && !summary.source.uses.at(1).isMeasured);
  run.conversionSeconds.reset();
  run.conversionFault = "differs";
  EXPECT_FALSE(summaryOf(kernel, run).conversion);
  EXPECT_EQ(summaryOf(kernel, run).answer, "The conversion's run failed: differs");
}

TEST(Sizes, OneLargeSizeIsEnoughForTheCheckAndTheModel) {
  const KernelResult kernel = Converter()
                                  .convert({kernelOf("if (i < n) out[i] = 2 * in[i];"), "k.cu"},
                                           {.launch = launchFile(R"({"args": {"n": 100000000}})"), .inspect = true})
                                  .kernels.at(0);
  EXPECT_EQ(kernel.verdict, sim::Verdict::Matches);
  EXPECT_EQ(kernel.inspection->profile->launch, "grid 390625, block 256, n = 100000000");
  EXPECT_EQ(kernel.inspection->speedUp.value().launch, kernel.inspection->profile->launch);
}

TEST(Sizes, TheGridFollowsTheHostCodeWhereTheKernelDoesNotTell) {
  const std::string rows = "__global__ void k(float* v, int rows, int width) {\n"
                           "  for (int i = threadIdx.x; i < width; i += 128) v[blockIdx.x * width + i] *= 2;\n}\n"
                           "void run(float* v, int rows, int width) { k<<<rows, 128>>>(v, rows, width); }\n";
  EXPECT_EQ(inspected(rows, R"({"args": {"rows": 5000, "width": 64}})").inspection->model->profile.launch,
            "grid 5000, block 128, rows = 5000, width = 64");
}

TEST(Sizes, TimesAreModelledAtTheLaunchForTimingWhileTheCheckKeepsItsOwn) {
  const ConvertOptions options{.launch = launchFile(squareOf(64)),
                               .largeLaunch = std::make_shared<sim::LaunchFile>(launchFile(squareOf(2048)))};
  const auto inspection = analyse(padded, options).kernels.at(0).inspection;
  EXPECT_THAT(inspection->profile->launch, HasSubstr("n = 64"));
  EXPECT_THAT(inspection->speedUp.value().launch, HasSubstr("n = 2048"));
  EXPECT_EQ(inspection->model->sizes, Model::Sizes::Large);
}

TEST(Comparison, ASmallerSizeIsNoGain) {
  const comparison::Comparison result = compare(stateOf(padded, squareOf(4096)), stateOf(padded, squareOf(1024)));
  EXPECT_EQ(result.answer, "The source is about as fast as before");
  EXPECT_THAT(result.basis, HasSubstr("n = 1024"));
  EXPECT_TRUE(result.diff.empty());
  const std::string renamed = "__global__ void k(float* v, int count) { v[blockIdx.x * 32 + threadIdx.x] = count; }";
  const comparison::Comparison unlike = compare(stateOf(padded, squareOf(4096)), stateOf(renamed, ""));
  EXPECT_THAT(unlike.answer, HasSubstr("do not compare"));
  for (const comparison::Row& row : unlike.rows)
    if (!row.amount.empty()) EXPECT_EQ(row.change, Change::Other) << row.name;
}

TEST(Comparison, AnEditThatAddsARaceIsWorseWhateverItsTime) {
  const auto result =
      compare(stateOf(transpose, squareOf(512)), stateOf(replaced(padded, "__syncthreads();", ""), squareOf(512)));
  EXPECT_EQ(result.change, Change::Worse);
  EXPECT_THAT(result.answer, testing::StartsWith("This kernel has the error E300"));
}

TEST(Comparison, TheDiffHasTheFewestChangesAndTheirSurroundings) {
  const auto shown = [](std::string_view before, std::string_view after) {
    std::string text;
    for (const auto& line : diffLines(comparison::excerptOf(before, 1, 99), comparison::excerptOf(after, 1, 99), 1))
      text += (line.isAdded() ? "+" : line.isRemoved() ? "-" : line.before == 0 ? "|" : " ") + line.text;
    return text;
  };
  EXPECT_EQ(shown("a\nb\nc\nd\ne\nf\ng\n", "a\nB\nc\nd\ne\nf\nx\ng"), " a-b+B c| f+x g");
  EXPECT_EQ(shown("a\na\n", "a\n"), " a-a");
  EXPECT_EQ(shown("", "a"), "+a");
}

} // namespace
} // namespace tilescope::advisor
