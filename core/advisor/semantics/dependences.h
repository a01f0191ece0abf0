#pragma once

#include "core/advisor/semantics/reading.h"
#include "core/advisor/semantics/semantics.h"

namespace tilescope::advisor {

/// Through global and shared arrays, which are taken not to overlap. It errs towards listing one.
std::vector<Dependence> findDependences(const Reading& reading);
/// Those in which a thread reads what it wrote to another element some iterations before.
std::vector<Dependence> findChains(const Reading& reading);

} // namespace tilescope::advisor
