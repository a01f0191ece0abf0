#include "core/base/shell_words.h"
#include "core/run/client/prepare.h"
#include "core/run/client/target.h"
#include "core/run/client/tuning.h"
#include "core/run/protocol/codec.h"

#include <gmock/gmock.h>

namespace tilescope::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* saxpy = R"(__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
})";

constexpr const char* largeLaunch = R"j({"grid": ["cdiv(n, 256)"], "block": [256], "args": {"n": 268435456, "a": 2,
  "x": {"count": "n", "uniform": [-1, 1]}, "y": {"count": "n", "fill": 1}}})j";

ConvertOptions withLaunch(const std::string& text) { return {.launch = sim::parseLaunchFile(text, "").value()}; }

Job jobOf(const std::string& source, const ConvertOptions& options, const PrepareOptions& wanted) {
  Converter converter;
  Job job;
  addToJob(job, prepare(converter, {source, "a.cu"}, options, wanted));
  return job;
}

std::vector<double> sizesOf(const Kernel& kernel) {
  std::vector<double> sizes;
  std::ranges::transform(kernel.launches, std::back_inserter(sizes),
                         [](const Launch& launch) { return launch.work.size; });
  return sizes;
}

TEST(Job, OfGigabytesHoldsOnlySeedsAndReadsBack) {
  const Job job = jobOf(saxpy, withLaunch(largeLaunch), {.sweep = parseSweep("auto").value()});
  const Kernel& kernel = job.kernels.at(0);
  EXPECT_THAT(sizesOf(kernel), ElementsAre(1 << 28, 1 << 26, 1 << 24, 1 << 22, 1 << 20, 1 << 18));
  EXPECT_EQ(kernel.launches[0].work.bytes, 12.0 * (1 << 28));
  EXPECT_EQ(kernel.launches[0].work.flops, 2.0 * (1 << 28));
  EXPECT_FALSE(kernel.launches[0].arguments[2].isWritten);
  EXPECT_TRUE(kernel.launches[0].arguments[3].isWritten);
  const std::string text = encode(job);
  EXPECT_LT(text.size(), 100'000);
  EXPECT_EQ(encode(decode<Job>(text).value()), text);
}

TEST(Job, AnInferredLaunchIsTimedAtALargerSizeToo) {
  const Kernel kernel = jobOf(saxpy, {}, {}).kernels.at(0);
  ASSERT_EQ(kernel.launches.size(), 2);
  const Launch& large = kernel.launches.front();
  EXPECT_TRUE(large.isGuessed);
  EXPECT_EQ(large.arguments[0].bits, 1 << 24);
  EXPECT_GE(large.arguments[3].bytes, 4 << 24);
  EXPECT_FALSE(kernel.launches.back().isGuessed);
  EXPECT_EQ(jobOf(saxpy, {}, {.isTimed = false}).kernels.at(0).launches.size(), 1);
}

TEST(Job, TuningAddsDistinctCandidatesAfterBothForms) {
  const Kernel kernel = jobOf(saxpy, withLaunch(largeLaunch), {.bothForms = true, .candidates = 3}).kernels.at(0);
  ASSERT_EQ(kernel.variants.size(), 5);
  EXPECT_EQ(kernel.variants[1].label.form, "faithful");
  std::set<std::string> modules;
  for (const Variant& variant : kernel.variants) modules.insert(variant.module.bytes);
  EXPECT_EQ(modules.size(), 5);
}

TEST(Job, ASourceThatIsNotCudaCarriesTheSimulatorsResults) {
  const Job job = jobOf("__kernel void fill(__global int* y) { y[get_global_id(0)] = 65; }",
                        withLaunch(R"({"grid": 1, "block": 2, "args": {"y": [0, 0, 66]}})"), {});
  EXPECT_TRUE(job.sources.empty());
  EXPECT_EQ(job.kernels.at(0).launches.at(0).arguments.at(0).expected.bytes, std::string("A\0\0\0A\0\0\0B\0\0\0", 12));
}

TEST(Job, WrongSweepsAndFormatsAreRefused) {
  EXPECT_THAT(parseSweep("M, N=2,4")->names, ElementsAre("M", "N"));
  for (const char* text : {"", "n=", "n=1,,2", "n=0", "n=1e3", "=4", "1024", "n=99999999999999999999"})
    EXPECT_FALSE(parseSweep(text)) << text;
  for (const std::string& text : {std::string("{}"), std::string("[1]"), std::string(R"({"format": 2})"),
                                  std::string(R"({"format": 1, "kernels": [7]})"), std::string(100'000, '[')})
    EXPECT_FALSE(decode<Results>(text));
}

TEST(Target, WordsAreSplitAndNeverExpanded) {
  EXPECT_THAT(splitWords(R"( ssh -o 'A b'  "c'd"e\ f $(x);y '')").value(),
              ElementsAre("ssh", "-o", "A b", "c'de f", "$(x);y", ""));
  EXPECT_FALSE(splitWords("ssh 'host"));
}

TEST(Target, ACommandThatFailsIsNamed) {
  EXPECT_THAT(execute({}, {"no-such-program here"}).error, HasSubstr("cannot start no-such-program"));
  EXPECT_EQ(execute({}, {"false"}).error, "'false' ended (exit status 1) before the runner had started");
}

KernelRun tunedRun(Status status, double median) {
  return {.name = "saxpy",
          .launches = {{.conversions = {{{.tile = "1024"}, {Status::Matches, "", Timing{100, 97, 103}}},
                                        {{.tile = "512", .isCandidate = true}, {status, "", Timing{median}}}}}}};
}

TEST(Tuning, AWinnerMatchesAndBeatsTheSpread) {
  EXPECT_EQ(winnerOf(tunedRun(Status::Matches, 50)).value().gain, 2);
  EXPECT_FALSE(winnerOf(tunedRun(Status::Matches, 97.5)));
  EXPECT_FALSE(winnerOf(tunedRun(Status::NotChecked, 50)));
  EXPECT_EQ(verdictOf(tunedRun(Status::NotCompiled, 50)), Status::Matches);
  EXPECT_EQ(verdictOf(tunedRun(Status::Differs, 50)), Status::Differs);
}

TEST(Tuning, TheLaunchFileKeepsAllElse) {
  const Card card{"GPU \"0\""};
  const std::string start = "// {\"tuned\": 1}\n{\"args\": {\"n\":   1e3, \"tuned\": 2 /* } */}";
  const std::string end = " // last\n}\n";
  const std::string entry = R"({"tile": "512", "gain": 2.00, "gpu": "GPU \"0\""})";
  const std::string first = withWinner(start + end, "a", {"256", "", 3}, card).value();
  const std::string second = withWinner(first, "b<1>", {"512", "", 2}, card).value();
  EXPECT_EQ(withWinner(second, "a", {"512", "", 2}, card).value(),
            start + ", // last\n \"tuned\": {\"a\": " + entry + ",\n           \"b<1>\": " + entry + "}\n}\n");
  EXPECT_EQ(
      sim::parseLaunchFile(withWinner("\xEF\xBB\xBF{\"seed\": 1,}", "a", {"256"}, card).value(), "")->tuned.at("a"),
      "256");
  EXPECT_FALSE(withWinner("{", "a", {"256"}, card));
  EXPECT_FALSE(withWinner("", "a", {"three"}, card));
}

TEST(Tuning, ConvertHonoursTheWinnerUnlessATileIsGiven) {
  ConvertOptions options = withLaunch(withWinner("", "saxpy", {"128,occupancy=4"}, {}).value());
  Converter converter;
  const KernelResult tuned = converter.convert({saxpy, "a.cu"}, options).kernels.at(0);
  EXPECT_THAT(tuned.shapes.at(0).tiling.chosen.extents, ElementsAre(128));
  EXPECT_EQ(tuned.shapes.at(0).tiling.chosen.hints.occupancy, 4);
  EXPECT_EQ(std::ranges::count(tuned.diagnostics, "I602", &Diagnostic::code), 1);
  options.tile = {512};
  EXPECT_THAT(converter.convert({saxpy, "a.cu"}, options).kernels.at(0).shapes.at(0).tiling.chosen.extents,
              ElementsAre(512));
}

} // namespace
} // namespace tilescope::run
