#pragma once

#include "core/simt/kernel.h"

namespace tilescope::simt {

bool isComparison(Opcode code);

/// What is wrong with the number or types of one op's operands, results, region arguments and yields, if anything.
/// It needs valid value ids, and looks at nothing outside the op.
std::optional<std::string> typeFault(const Body& body, const Op& op);

} // namespace tilescope::simt
