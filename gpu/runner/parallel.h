#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace tilescope::runner {

inline size_t processors() { return std::max(std::thread::hardware_concurrency(), 1U); }

/// Calls `work(item, thread)` for each item below `count`, starting them in order. It must not throw.
template <class Work>
void inParallel(size_t count, size_t threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto take = [&](size_t thread) {
    for (size_t item = next++; item < count; item = next++) work(item, thread);
  };
  std::vector<std::jthread> helpers;
  for (size_t thread = 1; thread < std::min(count, threads); ++thread) helpers.emplace_back(take, thread);
  take(0);
}

} // namespace tilescope::runner
