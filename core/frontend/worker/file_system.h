#pragma once

#include "core/base/platform.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace tilescope::frontend {

/// The real files, each decoded as the user's own is. It hides binary files, and pipes and devices, which an include
/// would wait on or read for ever.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> usersFiles(Platform platform);

} // namespace tilescope::frontend
