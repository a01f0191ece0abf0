#pragma once

#include "core/base/diagnostic.h"
#include "core/output/writer.h"
#include "core/run/protocol/figures.h"

#include <tl/expected.hpp>

namespace tilescope::run {

/// I602.
Diagnostic fasterTile(const KernelRun& kernel, const Winner& winner, const Card& card);

/// A launch file's text with the winner under "tuned". All else stays as it is, comments too. Empty text is a new file.
tl::expected<std::string, std::string> withWinner(const std::string& text, const std::string& kernel,
                                                  const Winner& winner, const Card& card);
/// Makes the file if there is none.
output::Outcome keepWinner(const output::Writer& writer, const std::string& launchPath, const std::string& kernel,
                           const Winner& winner, const Card& card);

} // namespace tilescope::run
