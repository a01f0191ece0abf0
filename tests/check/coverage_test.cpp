#include "tests/check/checked.h"

namespace tilescope::check {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// No search inverts this.
const std::string hashed = "if (i >= n) return; unsigned h = a[i] * 2654435761u; h ^= h >> 15; h *= 0x85ebca6bu;\n";

TEST(Coverage, ReachesStoresBehindRareConditions) {
  for (const std::string condition :
       {"a[i] == 0x5eed1234", "a[i] == 77777 && x[i] == -4242", "((a[i] >> 12) & 0xfff) == 0xabc",
        "a[i] * 3 + 7 == 300007", "a[i] == 'G' && a[i + 1] == 'A' && a[i + 2] == 'T'", "m == 13 && x[i] > 500",
        "x[i] > 0.4999f && x[i] < 0.5f", "x[i] != x[i]", "blockIdx.x == 300", "n > 100000", "m % 1000 == 777",
        "a[i] == a[0] + 12345", "x == nullptr"}) {
    const sim::CheckResult result = checked("if (i >= n) return; out[i] = i;\nif (" + condition + ") y[i] = i;");
    EXPECT_EQ(result.verdict, Verdict::Matches) << condition << ": " << result.detail;
    EXPECT_THAT(result.linesNotRun, IsEmpty()) << condition;
  }
}

TEST(Coverage, WithholdsTheVerdictIfAStoreNeverRan) {
  const sim::CheckResult result = checked(hashed + "out[i] = h;\nif (h == 0xdeadbeef)\ny[i] = 1;");
  EXPECT_EQ(result.verdict, Verdict::NotChecked);
  EXPECT_EQ(result.obstacle, Obstacle::StoreNotRun);
  EXPECT_THAT(result.detail, HasSubstr("a store on line 5 never ran"));
  EXPECT_THAT(result.linesNotRun, ElementsAre(5));
}

TEST(Coverage, NamesOtherLinesThatNeverRan) {
  const sim::CheckResult result = checked(hashed + "float v = x[i];\nif (h == 0xdeadbeef)\nv = v * x[0];\ny[i] = v;");
  EXPECT_EQ(result.verdict, Verdict::Matches);
  EXPECT_THAT(result.detail, HasSubstr("code on line 5 never ran"));
  EXPECT_THAT(result.linesNotRun, ElementsAre(5));
}

TEST(Coverage, WithholdsTheVerdictIfOnlyConstantsCameOut) {
  const sim::CheckResult result = checked(hashed + "y[i] = h == 0xdeadbeef ? x[i] * 2 : 3.f;");
  EXPECT_EQ(result.verdict, Verdict::NotChecked);
  EXPECT_EQ(result.obstacle, Obstacle::OnlyConstants) << result.detail;
}

TEST(Coverage, AFillMatchesEvenWhereItChangesNothing) {
  const std::string fill = "if (i < n) y[i] = 0;";
  const sim::CheckResult result = checked(fill, programOf(fill), R"({"args": {"n": 9, "y": {"count": 9, "fill": 0}}})");
  EXPECT_EQ(result.verdict, Verdict::Matches) << result.detail;
}

TEST(Coverage, DoesNotMissCodeThatCannotRun) {
  for (const std::string dead :
       {"if (threadIdx.x >= 64)", "if (blockDim.x >= 512)", "if (i >= n)", "if (m > 2 && m < 1)", "if ((m & 3) > 3)",
        "for (int j = i * m; j < i * m + 0; ++j)", "if (threadIdx.x * threadIdx.x == 50)",
        "for (int j = 1; j < 32; j *= 2) if (j == 12)"}) {
    const sim::CheckResult result = checked("if (i >= n) return; out[i] = a[i];\n" + dead + "\ny[i] = 1;");
    EXPECT_EQ(result.verdict, Verdict::Matches) << dead << ": " << result.detail;
    EXPECT_THAT(result.linesNotRun, IsEmpty()) << dead;
  }
}

} // namespace
} // namespace tilescope::check
