#include "tests/intrinsics/probes/probes.h"
#include "tests/intrinsics/probes/recording.h"
#include "tests/support/sources.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace tilescope::test {
namespace {

TEST(IntrinsicsTable, EachEntryIsWholeAndFoundByItsName) {
  EXPECT_GE(intrinsics::table().size(), 250U);
  for (const intrinsics::Intrinsic& entry : intrinsics::table()) {
    EXPECT_EQ(intrinsics::find(entry.name), &entry) << entry.name;
    EXPECT_TRUE(entry.meaning.ends_with('.') && !entry.tileForm.empty() && !entry.hints.empty()) << entry.name;
  }
}

TEST(IntrinsicsTable, FindsANameWithoutItsNamespaceUnlessItIsACommonWord) {
  const auto nameFor = [](std::string_view word) {
    const intrinsics::Intrinsic* entry = intrinsics::find(word);
    return entry != nullptr ? entry->name : "";
  };
  EXPECT_EQ(nameFor("mma_sync"), "wmma::mma_sync");
  EXPECT_EQ(nameFor("BlockReduce"), "cub::BlockReduce");
  EXPECT_EQ(nameFor("cooperative_groups::reduce"), "cg::reduce");
  for (const char* word : {"reduce", "fragment", "total", ""}) EXPECT_EQ(nameFor(word), "");
}

TEST(IntrinsicsTable, ThePageIsCurrent) {
  EXPECT_TRUE(readTestFile("../docs/reference/intrinsics.md") == intrinsicsPage())
      << "run: build/intrinsic_probes page > docs/reference/intrinsics.md";
}

TEST(IntrinsicsTable, AComparisonAllowsOnlyTheEntrysError) {
  const auto agrees = [](float found, float recorded, int ulps) {
    return differences({.probe = {.ulps = ulps}}, {{'f', {std::bit_cast<uint32_t>(found)}}},
                       {{'f', {std::bit_cast<uint32_t>(recorded)}}})
        .empty();
  };
  EXPECT_TRUE(agrees(1, std::nextafter(1.0F, 2.0F), 1));
  EXPECT_FALSE(agrees(1, std::nextafter(1.0F, 2.0F), 0));
  EXPECT_FALSE(agrees(1, -1, 8));
  EXPECT_FALSE(agrees(0.0F, -0.0F, 0));
  EXPECT_FALSE(agrees(INFINITY, NAN, 8));
  EXPECT_TRUE(agrees(NAN, -NAN, 0));
}

} // namespace
} // namespace tilescope::test
