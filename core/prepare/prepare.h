#pragma once

#include "core/simplify/pass.h"

namespace tilescope::prepare {

/// The launches that a kernel is converted for. Each takes in those before it.
enum class Scope {
  UsualLaunches, ///< Passes may assume things of the arguments, which the launcher then tests.
  AnyArguments,  ///< They may not.
  AnySizes       ///< Arrays may also have 2^31 elements or more, and the grid as many threads.
};

/// What both forms start from: the kernel for one block shape, simplified.
struct Prepared {
  simt::Kernel kernel;
  simt::Kernel asWritten;                      ///< With the accesses and the loops of the source.
  std::optional<simt::Kernel> withLocalArrays; ///< Before they became single values, if they did.
  Scope scope = Scope::UsualLaunches;
};

/// Throws a Refusal if the kernel has no lockstep form.
Prepared prepareKernel(simt::Kernel kernel, const Dim3& block, Scope scope, std::vector<rewrite::PassRecord>& records);

/// A prepared kernel with all its threads along one axis.
simt::Kernel keepFaithful(simt::Kernel kernel);

} // namespace tilescope::prepare
