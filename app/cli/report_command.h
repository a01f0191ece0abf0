#pragma once

#include "app/cli/batch.h"

namespace tilescope::cli {

ExitStatus writeReport(const Invocation& call, const std::vector<Input>& inputs);

} // namespace tilescope::cli
