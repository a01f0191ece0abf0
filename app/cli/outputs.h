#pragma once

#include "app/cli/batch.h"

namespace tilescope::cli {

/// The file for each input, given `-o`. Fails if two would share one, or one would replace an input or a source file.
tl::expected<std::vector<std::string>, std::string> planOutputs(const Invocation& call,
                                                                const std::vector<Input>& inputs);
/// Makes the folders on the way, and never replaces a file that the source includes.
ExitStatus writeOutput(const std::string& path, const Conversion& conversion);

} // namespace tilescope::cli
