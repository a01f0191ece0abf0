#include "core/advisor/stepping.h"
#include "tests/advisor/inspected.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

BlockRecording record(const std::string& body, int threads, const RecordOptions& options = {}) {
  return recordBlock(*inspected(kernelOf(body), launchOf(2, threads, 5, int64_t{2} * threads)).inspection, options)
      .value();
}

const Step& stepOf(const BlockRecording& recording, const std::string& text) {
  const auto found = std::ranges::find(recording.steps, text, &Step::text);
  if (found == recording.steps.end()) throw std::runtime_error("no step " + text);
  return *found;
}

TEST(Stepping, ThreadsPartAtABranchAndJoinAfterIt) {
  const BlockRecording recording =
      record("if (t < n) out[i] = 1;\nelse out[i] = 2;\nout[i] += 3;", 8, {.blockIndex = {1, 0, 0}});
  const Step& index = stepOf(recording, "i = blockIdx.x * blockDim.x + t");
  EXPECT_EQ(index.valueText(index.lanes[2]), "10");
  const Step& branch = stepOf(recording, "if (t < n)");
  EXPECT_EQ(branch.valueText(branch.lanes[5]), "false");
  EXPECT_EQ(stepOf(recording, "out[i] = 1").lanes.size(), 5);
  EXPECT_EQ(stepOf(recording, "out[i] = 2").lanes.front().element, 13);
  EXPECT_EQ(recording.steps.back().lanes.size(), 8);
  EXPECT_EQ(recording.steps.back().range.line, 4);
  EXPECT_EQ(recording.ending, "");
}

TEST(Stepping, SharedMemoryPlaysForwardAndBack) {
  const BlockRecording recording = record(R"(__shared__ int s[4];
if (t < 4) s[t] = t;
__syncthreads();
for (int k = 0; k < 2; ++k) atomicAdd(&s[t % 2], 10);)",
                                          8);
  auto contents = recording.sharedAfter(static_cast<int>(recording.steps.size()));
  EXPECT_THAT(contents[0], ElementsAre(80, 81, 2, 3));
  for (auto step = recording.steps.rbegin(); step != recording.steps.rend(); ++step)
    for (auto change = step->changes.rbegin(); change != step->changes.rend(); ++change)
      contents[change->array][change->element] = change->before;
  EXPECT_THAT(contents[0], testing::Each(std::nullopt));
  EXPECT_EQ(stepOf(recording, "barrier").lanes.size(), 8);
  EXPECT_EQ(stepOf(recording, "k = 0").variable, "k");
  EXPECT_THAT(recording.races, testing::IsEmpty());
}

TEST(Stepping, ARaceHasItsTwoAccesses) {
  const BlockRecording recording = record("__shared__ float s[64];\ns[t] = in[i];\nout[i] = s[63 - t];", 64);
  ASSERT_EQ(recording.races.size(), 1);
  const RecordedRace& race = recording.races[0];
  EXPECT_EQ(recording.steps[race.first.step].kind, Step::Kind::Store);
  EXPECT_EQ(recording.steps[race.second.step].kind, Step::Kind::Load);
  EXPECT_EQ(race.first.thread, race.element);
  EXPECT_EQ(race.second.thread, 63 - race.element);
}

TEST(Stepping, SaysWhyItEndsEarly) {
  EXPECT_THAT(record("for (int k = 0; k < 99; ++k) out[i] += k;", 8, {.maxSteps = 20}).ending, HasSubstr("20 steps"));
  EXPECT_THAT(record("out[i - 1] = 0;", 8).ending, HasSubstr("out-of-bounds access"));
  EXPECT_FALSE(recordBlock(*inspected(kernelOf("out[t] = 1;")).inspection, {.blockIndex = {0, 5, 0}}));
}

} // namespace
} // namespace tilescope::advisor
