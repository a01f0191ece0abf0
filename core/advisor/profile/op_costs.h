#pragma once

#include "core/sim/simt/thread_program.h"

namespace tilescope::advisor {

/// What one run of an instruction of the simulator stands for on a GPU.
struct OpCost {
  double flops = 0; ///< For each thread.
  bool isDouble = false;
  bool isTensor = false;
  double instructions = 0; ///< For each warp: a guess at what is left once nvcc has optimised.
  double slowInstructions = 0;
  double waits = 0;
  double barriers = 0;
};

/// One for each instruction.
std::vector<OpCost> opCosts(const simt::Kernel& kernel, const sim::ThreadProgram& program);

} // namespace tilescope::advisor
