#pragma once

#include "core/advisor/inspection.h"

namespace tilescope::advisor {

/// One thread's part in a step.
struct LaneStep {
  int thread = 0;       ///< In its block, as CUDA numbers them: x fastest.
  uint64_t bits = 0;    ///< What it computed, loaded or stored (the first element of a vector), or the branch's truth.
  int64_t element = -1; ///< Of an access: the index, in elements of the step's type.
  bool isUndefined = false;
};

/// To go forward, set the element to `after`; to go back, undo the step's changes in reverse.
struct SharedChange {
  int array = 0; ///< Among the recording's `shared`.
  int64_t element = 0;
  std::optional<uint64_t> before; ///< Missing while unset.
  uint64_t after = 0;
};

/// One op, run by all the threads that reach it together.
struct Step {
  enum class Kind { Compute, Branch, Load, Store, Atomic, Barrier, WarpOp };

  Kind kind = Kind::Compute;
  SourceRange range;
  std::string op;       ///< The opcode: "fadd".
  std::string text;     ///< For people: "load partial[t + s]", "i = blockIdx.x * blockDim.x + t".
  std::string variable; ///< The source variable that it sets, if any.
  bool hasValue = false;
  ScalarType type = ScalarType::I32; ///< Of the lanes' bits.
  bool isUnsigned = false;
  std::string array; ///< Of an access, as are the next two.
  simt::MemorySpace space = simt::MemorySpace::Global;
  int width = 1;               ///< Consecutive elements for each lane.
  std::vector<LaneStep> lanes; ///< The active threads, ascending.
  std::vector<SharedChange> changes;

  /// "0.25"; "?" if undefined, and empty if the step has no value.
  std::string valueText(const LaneStep& lane) const;
};

struct SharedArray {
  std::string name;
  ScalarType type = ScalarType::F32;
  bool isUnsigned = false;
  int64_t elements = 0;

  std::string valueText(uint64_t bits) const;
};

/// Two accesses of one element that nothing orders. At least one of them writes.
struct RecordedRace {
  struct Side {
    int step = 0;
    int thread = 0;
  };

  Side first;
  Side second;
  std::string array;
  int64_t element = 0;
  std::string text;
};

/// One block in lockstep: the threads that are furthest behind always go next, so they part at a branch and join
/// after it. Index arithmetic that sets no variable is not a step.
struct BlockRecording {
  Dim3 block{1, 1, 1}; ///< Its shape.
  Dim3 blockIndex{};
  std::vector<SharedArray> shared; ///< All unset before the first step.
  std::vector<Step> steps;
  std::vector<RecordedRace> races;
  std::string ending; ///< Why it ends early: a fault, or the limit on steps. Empty if the block ran to its end.

  /// The contents of each shared array once `count` steps have run.
  std::vector<std::vector<std::optional<uint64_t>>> sharedAfter(int count) const;
};

struct RecordOptions {
  Dim3 blockIndex{};
  int maxSteps = 4000;
};

/// Runs one block of the inspected launch, on arrays as they are at the launch's start. Takes some milliseconds.
tl::expected<BlockRecording, std::string> recordBlock(const Inspection& inspection, const RecordOptions& options = {},
                                                      const std::stop_token& stop = {});

} // namespace tilescope::advisor
