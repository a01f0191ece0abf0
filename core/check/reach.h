#pragma once

#include "core/check/session.h"

namespace tilescope::check {

// Both look for launches in which a comparison goes the way that it has not gone yet, from what it was seen to compare.

/// For every such comparison, with the work that the session has left.
void reachBranches(Session& session, const Varier& varier, const std::vector<Variation>& starts);
/// For those that keep a store from running or from writing anything but a constant, with far more work of their own.
void reachStores(Session& session, const Varier& varier, const std::vector<Variation>& starts);

} // namespace tilescope::check
