#include "tests/passes/expectations.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

bool holds(const std::string& file) { return !firstMismatch(directivesIn(file), "a = x[0]\nb = a + 12\nstore b\n"); }

TEST(Expectations, ChecksMatchInOrder) {
  EXPECT_TRUE(holds("// check: x[0]\nop // check: store"));
  EXPECT_FALSE(holds("// check: store\n// check: x[0]"));
  EXPECT_FALSE(holds("// check: store\n// check: store"));
}

TEST(Expectations, NextMatchesOnlyTheFollowingLine) {
  EXPECT_TRUE(holds("// check: x[0]\n// next: a + 12"));
  EXPECT_FALSE(holds("// check: x[0]\n// next: store"));
}

TEST(Expectations, NotAppliesBetweenItsNeighbours) {
  EXPECT_FALSE(holds("// not: store"));
  EXPECT_FALSE(holds("// check: x[0]\n// not: +\n// check: store"));
  EXPECT_TRUE(holds("// check: a + 12\n// not: x[0]"));
  EXPECT_TRUE(holds("// not: store\n// check: a + 12"));
}

TEST(Expectations, OnlyBracesHoldRegularExpressions) {
  EXPECT_TRUE(holds(R"(// check: a + {{\d+$}})"));
  EXPECT_FALSE(holds("// check: a . 12"));
}

} // namespace
} // namespace tilescope::test
