#pragma once

#include "core/project/edits.h"
#include "views/common/panel.h"

namespace tilescope::views {

/// The launch at which a kernel is modelled and run, as the user wrote it.
struct LaunchInUse {
  enum class Origin { None, Option, Project, File };

  Origin origin = Origin::None;
  QString name;       ///< Of the file.
  std::string text;   ///< A launch file's. It may be faulty, or cover other kernels too.
  std::string folder; ///< Where the paths in it start.
};

/// With the edits that are not saved.
tl::expected<project::Project, std::string> projectOf(const Subject& subject);

/// The subject must have a kernel.
LaunchInUse launchInUse(const Subject& subject);

} // namespace tilescope::views
