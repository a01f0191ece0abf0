#include "core/advisor/profile/shared_loads.h"

#include <algorithm>
#include <utility>

namespace tilescope::advisor {

SharedLoads::Kept SharedLoads::note(uint32_t buffer, int64_t offset) {
  constexpr int64_t chunkBytes = 16;
  uint32_t& loaded = chunks_[(int64_t{buffer} << 32) + offset / chunkBytes];
  const uint32_t bit = 1U << (offset & (chunkBytes - 1));
  const uint32_t before = std::exchange(loaded, loaded | bit);
  return (before & bit) != 0 ? Kept::Nothing : before != 0 ? Kept::InVector : Kept::Whole;
}

double SharedLoads::wavefrontsOf(Kept kept, const Counters& request) {
  // Even a broadcast of 16 bytes takes two wavefronts, one of which its first word has paid for.
  constexpr double leastOfAWord = 1.0 / 3;
  if (kept == Kept::Nothing) return 0;
  return kept == Kept::Whole ? static_cast<double>(request.transactions)
                             : std::max(leastOfAWord, static_cast<double>(request.bytes) / (bankCount * bankBytes));
}

} // namespace tilescope::advisor
