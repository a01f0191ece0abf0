#pragma once

#include "app/cli/batch.h"
#include "core/output/writer.h"

namespace tilescope::cli {

/// The file for each input, given `-o`. Fails if two would share one, or one would replace a source file.
tl::expected<std::vector<std::string>, std::string> planOutputs(const Invocation& call,
                                                                const std::vector<Input>& inputs);
/// For `--pytest`. Fails if a module's test would share its path with another output.
tl::expected<void, std::string> planTests(const std::vector<std::string>& modules);

/// A writer that follows `--force`, and knows the inputs that the call itself names.
output::Writer writerFor(const Invocation& call, const std::vector<Input>& inputs);
/// Complains of a failure.
ExitStatus statusOf(const output::Outcome& outcome);

/// Writes a module, and its pytest file if that is wanted. If either is refused, neither is written.
ExitStatus writeModule(const output::Writer& writer, const std::string& path, const Converted& converted,
                       bool withTest);

} // namespace tilescope::cli
