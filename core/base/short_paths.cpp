#include "core/base/short_paths.h"

#include <algorithm>
#include <filesystem>

namespace tilescope {
namespace {

bool endsWithOther(std::string_view first, std::string_view second) {
  if (first.size() < second.size()) std::swap(first, second);
  while (second.starts_with("./") || second.starts_with("../")) second.remove_prefix(second.find('/') + 1);
  return first == second || first.ends_with("/" + std::string(second));
}

} // namespace

std::string commonFolder(const std::vector<std::string>& paths) {
  std::string common = paths.empty() ? "" : paths.front();
  for (const std::string& path : paths) common.erase(std::ranges::mismatch(common, path).in1, common.end());
  return common.substr(0, common.rfind('/') + 1);
}

std::string shortPath(const std::string& path, const std::string& folder) {
  if (!path.starts_with('/')) return path;
  const bool isBelow = folder.size() > 1 && path.starts_with(folder);
  return path.substr(isBelow ? folder.size() : path.rfind('/') + 1);
}

std::string withFileNames(std::string text, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    const std::string name = shortPath(path);
    if (name == path) continue;
    for (size_t at = text.find(path); at != std::string::npos; at = text.find(path, at + name.size()))
      text.replace(at, path.size(), name);
  }
  return text;
}

std::string withFileNames(std::string_view message) {
  constexpr std::string_view delimiters = " \t\n'\"()=,";
  std::string text;
  while (!message.empty()) {
    const std::string word(message.substr(0, std::max<size_t>(message.find_first_of(delimiters), 1)));
    text += std::ranges::count(word, '/') > 1 ? shortPath(word) : word;
    message.remove_prefix(word.size());
  }
  return text;
}

size_t sourceMeantBy(const std::string& path, const std::vector<std::string>& sources) {
  const auto placeOf = [&](const auto& fits) { return std::ranges::find_if(sources, fits) - sources.begin(); };
  const std::string folder = commonFolder(sources);
  const auto isExact = [&](const std::string& source) {
    std::error_code error;
    return source == path || std::filesystem::equivalent(source, path, error);
  };
  const auto isInJob = [&](const std::string& source) { return source.substr(folder.size()) == path; };
  const auto isAlike = [&](const std::string& source) { return endsWithOther(source, path); };
  if (std::ranges::any_of(sources, isExact)) return placeOf(isExact);
  // A path that leads to another file here means that file.
  if (std::error_code error; std::filesystem::exists(path, error)) return sources.size();
  if (std::ranges::any_of(sources, isInJob)) return placeOf(isInJob);
  return std::ranges::count_if(sources, isAlike) == 1 ? placeOf(isAlike) : sources.size();
}

} // namespace tilescope
