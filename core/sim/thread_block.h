#pragma once

#include "core/sim/thread_warp.h"

namespace tilescope::sim {

/// The threads of the running block and all that they share. It leaves the choice of which runs next to its owner.
struct ThreadBlock {
  ThreadBlock(const simt::Kernel& kernel, Launch& launch, const ThreadOptions& options, const Overwrites& foreseen);

  void begin(const Dim3& index);
  /// Gives a thread its registers and local memory.
  void start(Thread& thread);
  void exit(Thread& thread);
  Warp warp(int number);
  /// For when no thread is ready. Whether any could go on.
  bool release() { return releaseWarps() || releaseBarrier(); }

  ThreadProgram program;
  std::vector<Thread> threads;
  ThreadOrder order;
  Faults faults;
  ThreadMemory memory;

private:
  bool releaseWarps();
  bool releaseBarrier();

  const Launch& launch_;
  Dim3 index_{};
  /// A thread that exits passes its registers on, so a kernel without barriers needs only one set.
  std::vector<std::vector<Register>> frames_;
  std::vector<int> freeFrames_;
};

} // namespace tilescope::sim
