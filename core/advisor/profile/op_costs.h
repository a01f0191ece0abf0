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
  double tensorWork = 0; ///< For each thread, as in Work.
  double shuffles = 0;
  bool mayMerge = false;   ///< A shared load in an unrolled loop: nvcc joins it to its neighbours, and drops repeats.
  double keptShare = 1;    ///< Of an access: how many of its simulated wavefronts or sectors a GPU needs.
  bool isIndirect = false; ///< An access at an address that was loaded.
  double waits = 0;
  double barriers = 0;
};

/// The instructions of a special function where the source asks for fast maths.
constexpr double approximateLength = 2;

/// How many fp16 FLOPs the tensor cores do in the time of one on these operands.
double tensorWorkOf(ScalarType operands);

/// One for each instruction.
std::vector<OpCost> opCosts(const simt::Kernel& kernel, const sim::ThreadProgram& program);

} // namespace tilescope::advisor
