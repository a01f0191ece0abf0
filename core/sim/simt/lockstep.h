#pragma once

#include "core/sim/simt/iteration_sampler.h"
#include "core/sim/simt/thread_block.h"

#include <set>

namespace tilescope::sim {

/// An instruction that has just run, in all the threads that came to it together.
struct Issue {
  uint32_t pc = 0;
  std::span<Thread* const> threads; ///< Ascending.
  int warps = 0;                    ///< How many they belong to.
  double weight = 1;                ///< How many iterations of the loops around it this one stands for.
};

struct LockstepOptions {
  int64_t maxSteps = defaultMaxSteps; ///< Over all blocks, one for each op of each thread.
  /// A block that would take more steps than this skips iterations of its long loops. Its results are then wrong, but
  /// its issues, by their weights, still add up.
  int64_t skipsBeyond = INT64_MAX;
  std::stop_token stop;
  std::set<const simt::Op*> uncomputed; ///< Pure ops whose results nobody needs. They are issued, and give zero.
  ThreadObserver* observer = nullptr;   ///< It sees accesses and shuffles, but no results.
};

/// Runs chosen blocks as a converged GPU does: the threads that are furthest behind always go next, together. It is
/// for watching them, and looks for no races.
class Lockstep {
public:
  /// Ends the run by returning false.
  using Watcher = std::function<bool(const Issue&)>;

  /// The kernel and the launch must outlive it, and stay as they are.
  Lockstep(const simt::Kernel& kernel, const LazyLaunch& launch, LockstepOptions options);

  /// False if the block did not reach its end, after which no other can run.
  bool runBlock(const Dim3& index, const Watcher& watcher);
  /// The fault or limit that ended a block; empty if the watcher or a stop request did.
  std::string ending();

  const ThreadProgram& program() const { return block_.program; }
  ThreadMemory& memory() { return block_.memory; }
  int64_t steps() const { return steps_; }
  bool hasSkipped() const { return sampler_.hasSkipped(); }

private:
  using Group = std::vector<Thread*>;

  void runGroup(uint32_t pc, const Group& group, const Watcher& watcher);
  void execute(uint32_t pc, const Group& group);
  void split(uint32_t pc, const Group& group);
  void wait(uint32_t pc, const Group& group, const Watcher& watcher);
  void resume(const Watcher& watcher);
  void issue(uint32_t pc, const Group& group, int warps, const Watcher& watcher);
  void enqueue(uint32_t pc, const Group& group);

  Launch launch_;
  LockstepOptions options_;
  ThreadOptions threadOptions_;
  Overwrites none_;
  ThreadBlock block_;
  IterationSampler sampler_;
  std::map<uint32_t, Group> ready_; ///< By their next instruction.
  Group waiting_;
  int64_t steps_ = 0;
};

/// Where a thread's access starts, in elements; nothing if its predicate is false.
inline std::optional<int64_t> elementOf(const Instruction& access, const Thread& thread) {
  if (thread.registers[access.in[1]].bits == 0) return std::nullopt;
  const uint64_t bits = thread.registers[access.in[0]].bits;
  return access.hasNarrowIndex ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
}

} // namespace tilescope::sim
