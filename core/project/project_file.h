#pragma once

#include "core/base/macro_options.h"
#include "core/project/edits.h"
#include "core/sim/launch/launch_file.h"

// The project file, tilescope.json; see docs/reference/projects.md.

namespace tilescope::project {

/// What a project file says of one source.
struct Settings {
  std::vector<std::string> includeFolders;
  MacroOptions macros;
  std::vector<std::string> instantiations;
  std::optional<sim::LaunchFile> launches; ///< It lists its kernels.
};

/// Where a source's project file may be, the nearest first. None unless the source is a file on disk.
std::vector<std::string> placesFor(const std::string& sourcePath);
/// From the first of those that exists, and empty if none does. An error starts with that file's path.
tl::expected<Settings, std::string> settingsFor(const std::string& sourcePath,
                                                const std::vector<Edit>* unsaved = nullptr);
tl::expected<Settings, std::string> settingsIn(const Project& project, const std::string& sourcePath);

} // namespace tilescope::project
