#include "core/convert/inputs.h"

#include "core/project/project_file.h"

#include <filesystem>

namespace tilescope {

std::string largeLaunchPathBeside(const std::string& sourcePath) {
  return std::filesystem::path(sourcePath).replace_extension(".large.json");
}

tl::expected<void, std::string> useLaunchFilesBeside(const std::string& sourcePath, ConvertOptions& options) {
  if (options.launch) return {};
  options.isLaunchFound = true;
  // Only `run` needs this one, and reports its mistakes.
  if (auto large = sim::readLaunchFile(largeLaunchPathBeside(sourcePath)))
    options.largeLaunch = std::make_shared<sim::LaunchFile>(std::move(*large));
  const auto path = sim::launchFileBeside(sourcePath);
  if (!path) return {};
  return sim::readLaunchFile(*path).map([&](sim::LaunchFile file) { options.launch = std::move(file); });
}

std::vector<std::string> inputsOf(const Conversion& conversion, const ConvertOptions& options) {
  std::vector<std::string> paths = conversion.files;
  paths.push_back(sim::launchPathBeside(conversion.files.front()));
  paths.push_back(largeLaunchPathBeside(conversion.files.front()));
  const std::vector<std::string> projectFiles = project::placesFor(conversion.files.front());
  paths.insert(paths.end(), projectFiles.begin(), projectFiles.end());
  const auto add = [&](const std::optional<sim::LaunchFile>& launch) {
    if (!launch) return;
    paths.push_back(launch->path);
    paths.insert(paths.end(), launch->arrayPaths.begin(), launch->arrayPaths.end());
  };
  add(options.launch);
  add(project::settingsFor(conversion.files.front()).value_or(project::Settings()).launches);
  return paths;
}

} // namespace tilescope
