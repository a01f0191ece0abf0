#include "tests/random/generator/failure.h"

#include <gmock/gmock.h>

namespace tilescope::random {
namespace {

using testing::HasSubstr;

constexpr int batches = 16;
constexpr int seedsPerBatch = 25;

class RandomKernels : public testing::TestWithParam<int> {};

TEST_P(RandomKernels, MatchInBothForms) {
  frontend::Frontend frontend;
  for (int seed = GetParam() * seedsPerBatch + 1; seed <= (GetParam() + 1) * seedsPerBatch; ++seed) {
    const RandomKernel kernel = generateKernel(seed);
    if (const std::optional<Failure> failure = findFailure(frontend, kernel, simulatedBlocks);
        failure && !failure->trial.agreesIdly())
      FAIL() << "seed " << seed << ": " << failure->describe() << "\n"
             << shrinkFailure(frontend, kernel, simulatedBlocks, *failure).source();
  }
}

INSTANTIATE_TEST_SUITE_P(Batch, RandomKernels, testing::Range(0, batches));

TEST(Generator, ASeedGivesOneKernel) {
  EXPECT_EQ(generateKernel(7).source(), generateKernel(7).source());
  EXPECT_EQ(generateKernel(7).launchFile(9), generateKernel(7).launchFile(9));
}

TEST(Generator, TheComparedSeedsUseEveryConstruct) {
  std::string all;
  for (int seed = 1; seed <= batches * seedsPerBatch; ++seed) all += generateKernel(seed).source();
  for (const char* construct : {"break;",
                                "continue;",
                                "switch (",
                                "do {",
                                "return;",
                                "__device__",
                                "local",
                                "dynamic[(",
                                "slice[",
                                "atomicMin(&bins",
                                "atomicAdd(&sums",
                                "__shfl_sync",
                                "__shfl_up_sync",
                                "__shfl_down_sync",
                                "__shfl_xor_sync",
                                "__ballot_sync",
                                "__any_sync",
                                "__syncthreads_count",
                                "threadIdx.z",
                                "blockIdx.y",
                                "i += gridDim.x",
                                "assert(",
                                "2147483647",
                                "size_t",
                                "ring",
                                "pitch"})
    EXPECT_TRUE(all.find(construct) != std::string::npos) << construct;
}

// The planted fault is a compiler that takes min for max.
TEST(Shrinker, CutsAPlantedFailureDown) {
  frontend::Frontend frontend;
  const auto differs = [&](const RandomKernel& kernel, const Node& tree) {
    const std::string source = sourceText(tree);
    if (source.find("max(") == std::string::npos) return false;
    const auto right = parseOnlyKernel(frontend, source);
    const auto wrong = parseOnlyKernel(frontend, "#define max min\n" + source);
    if (!right || !wrong) return false;
    const sim::LaunchRequest launch{kernel.block, sim::parseLaunchFile(kernel.launchFile(1), ".").value()};
    const Translation translation = translate(*wrong, {.block = kernel.block, .form = Form::Faithful});
    return sim::check(*right, translation.program, launch).verdict == sim::Verdict::Differs;
  };
  for (int seed = 1; seed < 100; ++seed) {
    const RandomKernel kernel = generateKernel(seed);
    if (std::ranges::count(kernel.source(), '\n') < 50 || volume(kernel.block) > 64 || !differs(kernel, kernel.tree))
      continue;
    const Node small = shrink(kernel.tree, [&](const Node& tree) { return differs(kernel, tree); });
    EXPECT_TRUE(differs(kernel, small));
    EXPECT_THAT(sourceText(small), HasSubstr("max("));
    EXPECT_LE(std::ranges::count(sourceText(small), '\n'), 25) << sourceText(small);
    return;
  }
  FAIL() << "no kernel showed the planted fault";
}

} // namespace
} // namespace tilescope::random
