#pragma once

#include <cstdint>
#include <vector>

namespace tilescope::sim {

struct SampledIteration {
  int64_t number = 0;
  int64_t weight = 1; ///< How many iterations it stands for.
};

/// Fewer iterations than this all run.
constexpr int64_t fewestToSample(bool areCostly) { return areCostly ? 2 : 8; }

/// A few of the `count` iterations from `first` on, ascending, whose weights add up to `count`. They come in evenly
/// spaced runs of three. The first of a run stands only for itself, and fills the cache for the other two. Together the
/// runs meet every phase of a walk that enters a new sector each eighth iteration. Of costly iterations, one
/// stands for all.
std::vector<SampledIteration> planIterations(int64_t first, int64_t count, bool areCostly);

} // namespace tilescope::sim
