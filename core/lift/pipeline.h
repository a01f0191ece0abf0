#pragma once

#include "core/prepare/prepare.h"

namespace tilescope::lift {

struct Lifted {
  simt::Kernel kernel;
  bool isFull = false; ///< Its folds, scans and products are all ops, and none is left as a loop or as steps.
};

/// A prepared kernel in fewer, larger axes; nothing if its threads cannot do without shared or local memory, shuffles
/// or votes. The last record that it adds says what kept the kernel from being lifted fully, if anything did.
std::optional<Lifted> liftKernel(const prepare::Prepared& prepared, std::vector<rewrite::PassRecord>& records);

} // namespace tilescope::lift
