#include "tests/random/optimised/optimised.h"

#include <gmock/gmock.h>

namespace tilescope::random {
namespace {

void expectToPass(frontend::Frontend& frontend, uint64_t seed, Demand demand) {
  const OptimisedKernel kernel = generateOptimised(seed);
  if (const std::optional<Failure> failure = findFailure(frontend, kernel, demand))
    FAIL() << "seed " << seed << ": " << failure->describe() << "\n"
           << shrinkFailure(frontend, kernel, demand, *failure).source();
}

TEST(OptimisedKernels, RowsAndAttentionMatchTheirConversions) {
  frontend::Frontend frontend;
  for (const int seed : {3, 6, 7, 11, 14}) expectToPass(frontend, seed, Demand::SameResults);
}

class CleanGemm : public testing::TestWithParam<int> {};

TEST_P(CleanGemm, BecomesOneMmaWithoutScratchMemory) {
  const OptimisedKernel kernel = generateOptimised(GetParam());
  ASSERT_TRUE(kernel.isGemm && kernel.mistake.empty());
  frontend::Frontend frontend;
  expectToPass(frontend, GetParam(), Demand::Lifting);
}

// Between them, these take most of the options of the generator.
INSTANTIATE_TEST_SUITE_P(Seed, CleanGemm, testing::Values(1, 10, 100, 101, 105, 121, 125, 153, 193, 196, 197));

TEST(NearMisses, EachMistakeConvertsToWhatItComputes) {
  constexpr size_t kindsOfMistake = 23;
  frontend::Frontend frontend;
  std::set<std::string> seen{""};
  for (uint64_t seed = 1; seed < 1000; ++seed)
    if (seen.insert(generateOptimised(seed).mistake).second) expectToPass(frontend, seed, Demand::SameResults);
  EXPECT_EQ(seen.size() - 1, kindsOfMistake);
}

TEST(OptimisedGenerator, ForcingOneChoiceLeavesTheOthers) {
  std::map<std::string, std::string> expected = generateOptimised(101).taken;
  ASSERT_EQ(expected.erase("index"), 1);
  EXPECT_EQ(generateOptimised(101, {"index"}).taken, expected);
}

} // namespace
} // namespace tilescope::random
