#pragma once

#include "core/convert/conversion.h"

namespace tilescope {

/// For a kernel whose lifted form was asked for: W204 if it is recognised and yet faithful, and I400 if the model
/// rates another tile well above its own. Neither is raised twice.
std::vector<Diagnostic> adviseOnForm(const KernelResult& kernel);

} // namespace tilescope
