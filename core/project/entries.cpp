#include "core/project/entries.h"

#include "core/os/paths.h"

#include <filesystem>
#include <fnmatch.h>

namespace tilescope::project {

namespace fs = std::filesystem;

Reach reachOf(const std::string& pattern, const std::string& projectPath, const std::string& sourcePath) {
  const std::string named = os::pathFrom(folderOf(projectPath), pattern), source = absolutePath(sourcePath);
  if (named == source) return Reach::Own;
  const bool matches =
      fnmatch(fs::path(pattern).lexically_normal().c_str(), keyFor(projectPath, sourcePath).c_str(), 0) == 0;
  return matches || os::isWithin(source, named) ? Reach::Shared : Reach::Other;
}

std::string keyFor(const std::string& projectPath, const std::string& sourcePath) {
  return fs::path(absolutePath(sourcePath)).lexically_relative(folderOf(projectPath));
}

std::string folderOf(const std::string& projectPath) { return absolutePath(fs::path(projectPath).parent_path()); }

std::string absolutePath(const std::string& path) {
  std::error_code error;
  return os::pathFrom(fs::current_path(error), path);
}

} // namespace tilescope::project
