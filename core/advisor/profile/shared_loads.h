#pragma once

#include "core/advisor/profile/profile.h"

#include <unordered_map>

namespace tilescope::advisor {

/// Follows one thread's loads from shared memory in unrolled loops, to tell which of them nvcc would keep.
class SharedLoads {
public:
  enum class Kept {
    Whole,
    InVector, ///< It lies in the same 16 bytes as an earlier one, and they become one load.
    Nothing   ///< It repeats an earlier one.
  };

  Kept note(uint32_t buffer, int64_t offset);
  /// At a barrier, after which all must be loaded again.
  void forget() { chunks_.clear(); }
  static double wavefrontsOf(Kept kept, const Counters& request);

private:
  std::unordered_map<int64_t, uint32_t> chunks_; ///< For 16 bytes of a buffer, a bit for each offset that was loaded.
};

} // namespace tilescope::advisor
