#pragma once

#include "core/base/dim3.h"
#include "tests/random/generator/failure.h"
#include "tests/random/optimised/choices.h"

namespace tilescope::random {

/// A kernel in the style of hand-tuned code, or a near miss of one.
struct OptimisedKernel {
  Node text = "";
  Dim3 block{1, 1, 1};
  /// The `grid` and `args` of launch files. The first is a usual launch. The source may be wrong on the others, as a
  /// pipeline is on too few tiles.
  std::vector<std::string> launches;
  bool isGemm = false;

  uint64_t seed = 0;
  std::set<std::string> plain;              ///< The choices that shrinking has forced.
  std::map<std::string, std::string> taken; ///< The other choices.
  std::string mistake;                      ///< Empty unless it is a near miss.

  std::string name() const { return fmt::format("optimised_{}", seed); }
  /// It starts with a comment that lists the choices.
  std::string source() const;
  std::string launchFile(size_t launch) const;
};

OptimisedKernel generateOptimised(uint64_t seed, const std::set<std::string>& plain = {});

/// Whether a GEMM without a mistake also has to become one `mma`, without scratch memory.
enum class Demand { SameResults, Lifting };

std::optional<Failure> findFailure(frontend::Frontend& frontend, const OptimisedKernel& kernel, Demand demand);
/// The kernel without the optimisations that its failure does not need.
OptimisedKernel shrinkFailure(frontend::Frontend& frontend, OptimisedKernel kernel, Demand demand,
                              const Failure& failure);

// The families.

OptimisedKernel gemm(Choices& choices);
/// A reduction along each row, with vector packs, a scalar tail and shuffles.
OptimisedKernel rowReduction(Choices& choices);
/// One thread for each query, with staged keys and an online softmax.
OptimisedKernel attention(Choices& choices);

/// The type that copies this many elements at once.
std::string packOf(int elements, int elementBytes);
/// An array of a launch file. Small whole numbers add up exactly in any order, even in fp16.
std::string wholeNumbers(const std::string& name, int count, int centre = 0);

} // namespace tilescope::random
