#include "core/patterns/partial.h"
#include "tests/support/sources.h"

#include <gtest/gtest.h>

namespace tilescope::patterns {
namespace {

TEST(PartialKernels, GetNoConfidentPattern) {
  const simt::Kernel kernel = test::caseKernel("saxpy");
  ASSERT_GE(recognise(kernel).best.confidence, 0.7);
  const Recognition partial = recognisePartial(kernel, {});
  EXPECT_EQ(partial.best.archetype, "elementwise");
  EXPECT_EQ(partial.best.confidence, 0.6);
}

} // namespace
} // namespace tilescope::patterns
