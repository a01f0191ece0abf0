#pragma once

#include "core/emit/lines.h"
#include "core/emit/variation.h"

namespace tilescope::emit {

/// One launcher's body for all instantiations, given that of each. For each instantiation it runs exactly the
/// statements of its own body. `roles` has the name of each tile kernel, with what it is for, such as "chunked".
Lines mergeLaunchers(const std::vector<Lines>& bodies, const Variation& variation,
                     const std::map<std::string, std::string>& roles, const std::string& kernelVariable);

} // namespace tilescope::emit
