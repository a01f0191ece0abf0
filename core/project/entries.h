#pragma once

#include <string>

namespace tilescope::project {

/// How a key of a project file's `files` stands to a source.
enum class Reach { Other, Shared, Own };

/// `projectPath` is empty for a source that is not on disk, whose own key is its name.
Reach reachOf(const std::string& pattern, const std::string& projectPath, const std::string& sourcePath);
/// The key of a new entry for the source.
std::string keyFor(const std::string& projectPath, const std::string& sourcePath);
/// From which the file's paths start.
std::string folderOf(const std::string& projectPath);
std::string absolutePath(const std::string& path);

} // namespace tilescope::project
