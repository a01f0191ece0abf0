#pragma once

#include "core/simt/kernel.h"

namespace tilescope::rewrite {

/// Folds constants, merges equal values, cancels index arithmetic and removes what is dead.
void simplify(simt::Kernel& kernel);
void removeDeadCode(simt::Body& body);

/// Throws an InternalError that names the step `after` if the simplified kernel is not well formed.
void simplifyAndVerify(simt::Kernel& kernel, const std::string& after);

} // namespace tilescope::rewrite
