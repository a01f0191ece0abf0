#include "core/gallery/gallery.h"
#include "core/output/checksum.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/figures.h"

#include <gtest/gtest.h>

namespace tilescope::run {
namespace {

TEST(RecordedGallery, EveryKernelHasAMatchingRunOfItsPresentText) {
  for (const gallery::Entry& entry : gallery::entries()) {
    const auto results = decode<Results>(gallery::recordedRun(output::checksumOf(entry.source)));
    ASSERT_TRUE(results) << entry.path() << " has changed; run benchmarks/record_gallery.py";
    EXPECT_FALSE(results->machine.card.name.empty());
    EXPECT_EQ(results->kernels.at(0).path, entry.path());
    EXPECT_EQ(verdictOf(results->kernels.at(0)), Status::Matches) << entry.path();
  }
}

} // namespace
} // namespace tilescope::run
