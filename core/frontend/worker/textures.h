#pragma once

#include "core/frontend/worker/parse_log.h"
#include "core/simt/kernel.h"

namespace tilescope::frontend {

/// A texture object has no type, so the array that stands for it takes that of its fetches. Throws a Refusal where
/// the file makes textures that convert their elements as they are read.
void typeTextures(simt::Kernel& kernel, const ParseLog& log);

} // namespace tilescope::frontend
