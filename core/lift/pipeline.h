#pragma once

#include "core/simt/kernel.h"

#include <memory>

namespace tilescope::lift {

struct PassRecord {
  std::string name;
  bool applied = false;
  std::string reason;                        ///< What it did, or what kept it from applying.
  std::shared_ptr<const simt::Kernel> after; ///< The IR that it left, if it applied.
};

/// The launches that a kernel is converted for. Each takes in those before it.
enum class Scope {
  UsualLaunches, ///< Passes may assume things of the arguments, which the launcher then tests.
  AnyArguments,  ///< They may not.
  AnySizes       ///< Arrays may also have 2^31 elements or more, and the grid as many threads.
};

/// What both forms start from: the kernel for one block shape, simplified.
struct Prepared {
  simt::Kernel kernel;
  std::optional<simt::Kernel> withLocalArrays; ///< Before they became single values, if they did.
  Scope scope = Scope::UsualLaunches;
};

/// Throws a Refusal if the kernel has no lockstep form.
Prepared prepare(simt::Kernel kernel, const Dim3& block, Scope scope, std::vector<PassRecord>& records);

/// A prepared kernel with all its threads along one axis.
simt::Kernel keepFaithful(simt::Kernel kernel);

struct Lifted {
  simt::Kernel kernel;
  bool isFull = false; ///< Its folds, scans and products are all ops, and none is left as a loop or as steps.
};

/// A prepared kernel in fewer, larger axes; nothing if its threads cannot do without shared or local memory, shuffles
/// or votes. The last record that it adds says what kept the kernel from being lifted fully, if anything did.
std::optional<Lifted> liftKernel(const Prepared& prepared, std::vector<PassRecord>& records);

} // namespace tilescope::lift
