#pragma once

#include "core/base/macro_options.h"

#include <llvm/ADT/StringRef.h>

namespace tilescope::frontend {

struct BuildFlags {
  std::vector<std::string> includeFolders;
  MacroOptions macros;
};

/// What the first compile_commands.json in one of the folders, or in its `build`, says of a file. A file without an
/// entry, such as a header, gets the include folders of the nearest one that has one, and no macros.
BuildFlags buildFlagsOf(llvm::StringRef file, const std::vector<std::string>& folders);

/// The absolute path of a name, as seen from a folder.
std::string within(llvm::StringRef folder, llvm::StringRef name);

} // namespace tilescope::frontend
