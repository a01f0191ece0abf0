#pragma once

#include "core/sim/simt/iteration_plan.h"
#include "core/sim/simt/thread_memory.h"

#include <span>

namespace tilescope::sim {

/// Shortens the long loops of a lockstep run. Three iterations show which carried values move in even steps, and how
/// far off the bound is. A few iterations then stand for all but the last of the rest.
class IterationSampler {
public:
  IterationSampler(const ThreadProgram& program, int64_t skipsBeyond);

  void beginBlock(int64_t steps) { blockStart_ = steps; }
  /// The threads are about to jump back from `pc`, and may be moved some iterations ahead.
  void endIteration(uint32_t pc, std::span<Thread* const> threads, int64_t steps);
  /// Some thread takes the jump of the `if` at `pc`, which may leave a loop.
  void jumpFrom(uint32_t pc);
  double weight() const { return weight_; }
  bool hasSkipped() const { return hasSkipped_; }

private:
  struct Loop {
    std::vector<uint32_t> carried; ///< Registers.
    Instruction comparison;        ///< Which decides whether it goes on.
    int iterations = 0;            ///< Since a thread last left it.
    int64_t stepsAtLastIteration = 0;
    /// For each thread in turn: the carried values, then the gap between the comparison's sides.
    std::vector<int64_t> last;
    std::vector<int64_t> moves; ///< How far each of those goes in an iteration; 0 if that is not always the same.
    std::vector<SampledIteration> plan; ///< Those still to run, the next one last.
    int64_t next = 0;                   ///< The number of the iteration that would run next if none were skipped.
    int64_t weight = 1;
  };

  static void observe(Loop& loop, std::span<Thread* const> threads);
  static int64_t iterationsToGo(const Loop& loop);
  void skip(Loop& loop, std::span<Thread* const> threads);
  void setWeight(Loop& loop, int64_t weight);

  int64_t skipsBeyond_;
  std::vector<Loop> loops_;
  std::vector<int> loopAt_; ///< For a loop's test and its jump back, the loop; else -1.
  int64_t blockStart_ = 0;
  double weight_ = 1;
  bool hasSkipped_ = false;
};

} // namespace tilescope::sim
