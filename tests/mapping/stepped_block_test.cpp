#include "core/mapping/stepped_block.h"
#include "tests/mapping/kernels.h"
#include "tests/mapping/mapped.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using namespace mapping;

SteppedBlock stepped(const std::string& source, const std::string& launch, const Dim3& block = {}) {
  const KernelResult kernel = inspected(source, launch);
  return {*kernel.inspection, advisor::recordBlock(*kernel.inspection, {.blockIndex = block}).value()};
}

std::string loopsAt(const SteppedBlock& block, int step) {
  std::string text;
  for (const Variable& variable : block.variablesOf(0, step))
    if (variable.isOfLoop) text += variable.name + " = " + variable.value + ";";
  return text;
}

TEST(SteppedBlock, HasSharedArraysAsDeclaredAndItsPartOfGlobalOnes) {
  const SteppedBlock block = stepped(tiledGemm, gemmLaunch, {2, 1, 0});
  std::vector<std::string> titles;
  for (const SteppedArray& array : block.arrays())
    titles.push_back(array.title + " by " + std::to_string(array.columns));
  EXPECT_THAT(titles, testing::ElementsAre("Shared: As[16][16] by 16", "Shared: Bs[16][16] by 16",
                                           "Global: A[16][0] to A[31][47] by 48", "Global: B[0][32] to B[47][47] by 16",
                                           "Global: C[16][32] to C[31][47] by 16"));
}

TEST(SteppedBlock, LeapsToBarriersLinesAndIterations) {
  const SteppedBlock block = stepped(tiledGemm, gemmLaunch);
  const auto lineAt = [&](int step) { return block.recording().steps[step].range.line; };
  const int barrier = block.next(Landmark::Barrier, 0);
  EXPECT_EQ(lineAt(barrier), 9);
  EXPECT_EQ(loopsAt(block, barrier), "k0 = 0;");
  EXPECT_EQ(loopsAt(block, block.next(Landmark::Iteration, barrier)), "k0 = 16;");

  int step = block.next(Landmark::Line, block.next(Landmark::Line, barrier));
  EXPECT_EQ(lineAt(step), 11);
  for (int iteration = 0; iteration < 3; ++iteration) step = block.next(Landmark::Iteration, step);
  EXPECT_EQ(loopsAt(block, step), "k0 = 0;k = 3;");
  step = block.next(Landmark::Barrier, step);
  EXPECT_EQ(lineAt(step), 12);
  EXPECT_EQ(loopsAt(block, step), "k0 = 0;");
  const int last = static_cast<int>(block.recording().steps.size()) - 1;
  EXPECT_EQ(block.next(Landmark::Barrier, last - 1), last);
}

TEST(SteppedBlock, AGlobalElementHasTheValueThatWasLastSeenInIt) {
  const SteppedBlock block = stepped("__global__ void twice(float* v) { v[threadIdx.x] *= 2; }",
                                     R"("grid": [1], "block": [2], "args": {"v": {"values": [3, 5]}})");
  std::vector<std::string> values;
  values.reserve(block.recording().steps.size());
  for (int step = 0; step < std::ssize(block.recording().steps); ++step)
    values.push_back(block.valueOf(block.arrays().at(0), 1, step).value_or("none"));
  EXPECT_THAT(values, testing::ElementsAre("5", "5", "10"));
}

} // namespace
} // namespace tilescope::test
