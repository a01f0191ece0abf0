#include "tests/fuzz/targets/targets.h"

#include <gtest/gtest.h>

namespace tilescope::fuzz {
namespace {

TEST(Fuzz, EachParserSurvivesItsSamplesCutAndChangedAtEveryByte) {
  for (const auto& [name, target] : targets())
    for (const std::string& sample : target.samples) {
      EXPECT_TRUE(target.read(sample)) << name;
      for (size_t at = 0; at < sample.size(); ++at) {
        EXPECT_NO_THROW(target.read(sample.substr(0, at))) << name << " cut at " << at;
        for (const char* other : {"", "9", "\"", "\xff"})
          EXPECT_NO_THROW(target.read(std::string(sample).replace(at, 1, other))) << name << " changed at " << at;
      }
    }
}

} // namespace
} // namespace tilescope::fuzz
