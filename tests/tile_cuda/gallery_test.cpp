#include "core/convert/converter.h"
#include "core/gallery/gallery.h"
#include "tests/support/sources.h"

#include <gtest/gtest.h>

namespace tilescope {
namespace {

class TileGallery : public testing::TestWithParam<const char*> {};

// As the window opens it: without the headers that stand beside the file.
TEST_P(TileGallery, HoldsTheSourceItselfAndConvertsIt) {
  const gallery::Entry* entry = gallery::find(GetParam());
  ASSERT_NE(entry, nullptr);
  EXPECT_EQ(entry->source, test::readTestFile("../gpu/tile_cuda/src/" + std::string(entry->name) + ".cu"));
  const auto small = sim::parseLaunchFile(entry->smallLaunch, ".");
  ASSERT_TRUE(small && sim::parseLaunchFile(entry->largeLaunch, "."));

  const Conversion conversion = Converter().convert({std::string(entry->source), entry->path()}, {.launch = *small});
  ASSERT_FALSE(conversion.hasErrors()) << firstError(conversion.allDiagnostics())->message;
  EXPECT_EQ(conversion.kernels.at(0).name, small->kernel);
  EXPECT_EQ(conversion.kernels.at(0).verdict, sim::Verdict::Matches);
  EXPECT_EQ(conversion.kernels.at(0).shapes.at(0).liftingFault, "");
}

INSTANTIATE_TEST_SUITE_P(Native, TileGallery, testing::Values("embed", "evolve", "hash", "search", "svd"),
                         [](const auto& info) { return info.param; });

} // namespace
} // namespace tilescope
