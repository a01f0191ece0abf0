#pragma once

#include "core/convert/conversion.h"

namespace tilescope {

// Both are for a converted kernel whose lifted form was asked for.

/// W204 with the line and the reason, if the kernel is not lifted and has no such warning yet.
std::vector<Diagnostic> adviseOnForm(const KernelResult& kernel);
/// I400, if the model rates another tile well above the kernel's own.
std::vector<Diagnostic> adviseOnTile(const KernelResult& kernel);

/// Whether the lifting passes met no obstacle. Their result may still fall short of the lifted form.
bool liftingFinished(const std::vector<PassRecord>& passes);

} // namespace tilescope
