#pragma once

#include "core/frontend/frontend.h"
#include "core/frontend/worker/source_map.h"

#include <map>

namespace tilescope::frontend {

/// By the kernel's canonical declaration.
using LaunchSites = std::map<const clang::FunctionDecl*, std::vector<LaunchSite>>;

/// Follows the numbers and `dim3`s of each host function up to its launches.
LaunchSites findLaunchSites(const clang::ASTContext& ast, SourceMap& sources);

} // namespace tilescope::frontend
