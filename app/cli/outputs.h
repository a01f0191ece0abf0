#pragma once

#include "app/cli/batch.h"

namespace tilescope::cli {

/// The file for each input, given `-o`. Fails if two would share one, or one would replace an input or a source file.
tl::expected<std::vector<std::string>, std::string> planOutputs(const Invocation& call,
                                                                const std::vector<Input>& inputs);
/// For `--pytest`. Fails if a module's test would share its path with another output, or replace a file unasked.
tl::expected<void, std::string> planTests(const Invocation& call, const std::vector<std::string>& modules);

/// Whether the path is the source, a file that it includes, or its launch file.
bool isReadBy(const Conversion& conversion, const std::string& path);
/// Makes the folders on the way.
ExitStatus writeFile(const std::string& path, std::string_view text);
/// The same, unless the conversion read that file.
ExitStatus writeOutput(const std::string& path, std::string_view text, const Conversion& conversion);
/// Writes the pytest file beside a module.
ExitStatus writeTest(const std::string& module, const Converted& converted);

} // namespace tilescope::cli
