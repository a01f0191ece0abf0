#pragma once

#include "core/frontend/frontend.h"
#include "core/source/reader.h"

namespace tilescope {

/// Adds the file's comments to the notes of its kernels. `code` is what was read from the file's `bytes`.
void addComments(std::string_view bytes, const SourceCode& code, frontend::ParsedFile& parsed);

} // namespace tilescope
