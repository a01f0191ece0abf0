#include "tests/platforms/converted.h"

namespace tilescope::test {
namespace {

TEST(AssertedBlock, IsTheOneThatIsChosen) {
  const auto blockFor = [](const std::string& condition) {
    const std::string source = "__global__ void k(int* a) { assert(" + condition + "); a[threadIdx.x] = 1; }";
    return converted(source).kernels.at(0).blocks.shapes.at(0);
  };
  EXPECT_EQ(blockFor("blockDim.x == warpSize"), (Dim3{32, 1, 1}));
  EXPECT_EQ(blockFor("96 == blockDim.x && blockDim.y == 1 && \"three warps\""), (Dim3{96, 1, 1}));
  EXPECT_EQ(blockFor("blockDim.x <= 128"), (Dim3{128, 1, 1}));
  EXPECT_EQ(blockFor("blockDim.x <= 1024"), (Dim3{256, 1, 1}));
  EXPECT_EQ(blockFor("blockDim.x == 64 || a[0]"), (Dim3{256, 1, 1}));
}

} // namespace
} // namespace tilescope::test
