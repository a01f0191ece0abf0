#pragma once

#include "core/tile/ir/builder.h"

namespace tilescope::tile {

using HelperBody = std::function<ValueId(Builder&, const std::vector<ValueId>&)>;

/// Calls the helper of that name and those dtypes, which is built on first use.
ValueId callHelper(Program& program, Builder& caller, const std::string& name, const std::vector<ValueId>& operands,
                   const std::vector<std::string>& parameterNames, const HelperBody& body);

} // namespace tilescope::tile
