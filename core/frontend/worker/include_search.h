#pragma once

#include "core/frontend/frontend.h"

namespace tilescope::frontend {

/// The request with the folders and macros that the file's own build would probably add: those of a
/// `compile_commands.json` nearby, then the `include` and `common` folders of its parents. The user's come first.
ParseRequest withProjectFlags(ParseRequest request);

} // namespace tilescope::frontend
