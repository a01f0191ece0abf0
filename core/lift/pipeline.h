#pragma once

#include "core/lift/passes.h"

#include <memory>

namespace tilescope::lift {

struct PassRecord {
  std::string name;
  bool applied = false;
  std::string reason;                        ///< What it did, or what kept it from applying.
  std::shared_ptr<const simt::Kernel> after; ///< The IR that it left, if it applied.
};

/// What both forms start from: the kernel for one block shape, simplified. Throws a Refusal if it has no lockstep form.
simt::Kernel prepare(simt::Kernel kernel, const Dim3& block, std::vector<PassRecord>& records);

/// A prepared kernel with all its threads along one axis.
simt::Kernel keepFaithful(simt::Kernel kernel);

/// A prepared kernel in fewer, larger axes; nothing if its threads cannot do without shared or local memory, shuffles
/// or votes. `records` are those of `prepare`. The last that it adds says what kept the kernel from being lifted
/// fully, if anything did.
std::optional<simt::Kernel> liftKernel(const simt::Kernel& kernel, std::vector<PassRecord>& records);

/// Whether a lifted kernel's folds, scans and products are all ops, and none is left as a loop.
bool isFullyLifted(const simt::Kernel& kernel);

} // namespace tilescope::lift
