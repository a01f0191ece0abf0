#pragma once

#include "core/analysis/facts.h"

namespace tilescope::analysis {

/// Enumerates values that depend only on constants and the position in the block, whose shape must be constant.
/// Threads are numbered as CUDA numbers them, so that each 32 make a warp.
class ThreadValues {
public:
  ThreadValues(const simt::Kernel& kernel, const Facts& facts);
  /// Over other axes with constant extents, the fastest first; their points then count as threads.
  ThreadValues(const simt::Kernel& kernel, const Facts& facts, std::vector<int> axes);

  int threadCount() const { return threadCount_; }
  /// The thread axes, the fastest first.
  const std::vector<int>& axes() const { return axes_; }
  int coordinate(int thread, int axis) const { return thread / strides_[axis] % extents_[axis]; }
  /// The bits of the value in each thread, or null if more than the position decides them.
  const std::vector<uint64_t>* of(simt::ValueId value);

private:
  std::optional<std::vector<uint64_t>> enumerate(simt::ValueId value);

  const simt::Kernel& kernel_;
  const Facts& facts_;
  int threadCount_ = 1;
  std::vector<int> axes_;
  std::vector<int> strides_;
  std::vector<int> extents_;
  std::map<simt::ValueId, std::optional<std::vector<uint64_t>>> known_;
};

/// The thread axes, from the one along which consecutive threads lie to the slowest.
std::vector<int> threadAxesInOrder(const simt::Kernel& kernel);

} // namespace tilescope::analysis
