#pragma once

#include "core/advisor/profile/profile.h"

// The work that a launch would do after one of the usual fixes. Only `work` and `grid` of the results are changed.

namespace tilescope::advisor {

/// The lines of 128 bytes that L1 looks up for a global access, going by its sample.
double cacheLinesOf(const AccessProfile& access);

/// A global access needs only its ideal sectors.
Profile ifCoalesced(Profile profile, const AccessProfile& access);
/// Each block loads what it reuses only once, and then reads it from shared memory.
Profile ifStaged(Profile profile);
/// Each thread takes as many elements as make this access 16 bytes wide.
Profile ifVectorised(Profile profile, const AccessProfile& access);

} // namespace tilescope::advisor
