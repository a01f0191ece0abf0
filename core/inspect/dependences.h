#pragma once

#include "core/inspect/reading.h"
#include "core/inspect/semantics.h"

namespace tilescope::inspect {

/// Through global and shared arrays, which are taken not to overlap. It errs towards listing one.
std::vector<Dependence> findDependences(const Reading& reading);
/// Those in which a thread reads what it wrote to another element some trips before.
std::vector<Dependence> findChains(const Reading& reading);

} // namespace tilescope::inspect
