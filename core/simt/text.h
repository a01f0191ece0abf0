#pragma once

#include "core/simt/kernel.h"

#include <tl/expected.hpp>

namespace tilescope::simt {

struct PrintOptions {
  bool origins = true; ///< Source ranges are noise to a reader, but a round trip needs them.
};

/// With origins, parsing the text gives the same kernel, up to the numbering of values.
std::string printKernel(const Kernel& kernel, PrintOptions options = {});
/// Parses and verifies. An error starts with "line:column: ".
tl::expected<Kernel, std::string> parseKernel(std::string_view text);

} // namespace tilescope::simt
