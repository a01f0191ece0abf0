#include "core/os/files.h"

#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tilescope::os {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t maxFileBytes = uintmax_t{1} << 32;

tl::unexpected<std::string> failure(const std::string& path, const std::string& reason) {
  return tl::unexpected(path + ": " + reason);
}

} // namespace

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

bool Descriptor::writeAll(std::string_view contents) const {
  while (!contents.empty()) {
    const ssize_t written = write(number, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

std::string systemReason() { return std::generic_category().message(errno); }

std::vector<std::string> linksFrom(const std::string& path) {
  constexpr size_t mostLinks = 40; // As Linux has it.
  std::vector<std::string> paths{path};
  for (std::error_code error; paths.size() <= mostLinks && fs::is_symlink(paths.back(), error);)
    paths.push_back(fs::path(paths.back()).parent_path() / fs::read_symlink(paths.back(), error));
  return paths;
}

bool staysInside(const std::string& path) {
  return !path.starts_with('/') && std::ranges::count(fs::path(path), "..") == 0;
}

tl::expected<std::string, std::string> readFile(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return failure(path, error ? error.message() : "not a regular file");
  const uintmax_t size = fs::file_size(path, error);
  if (error) return failure(path, error.message());
  if (size > maxFileBytes) return failure(path, "larger than the limit of 4 GiB");
  std::string contents(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(contents.data(), static_cast<std::streamsize>(size))) return failure(path, systemReason());
  return contents;
}

tl::expected<void, std::string> replaceFile(const std::string& path, std::string_view contents, bool isProgram) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return failure(path, systemReason());
  if (exists && !S_ISREG(old.st_mode)) return failure(path, "not a regular file");

  const fs::path target = linksFrom(path).back();
  // std::random_device would make the GPU runner need glibc 2.36.
  uint32_t salt = 0;
  std::ignore = getrandom(&salt, sizeof salt, GRND_NONBLOCK);
  const fs::path draft = target.parent_path() / (".tilescope-" + std::to_string(gettid()) + "-" + std::to_string(salt));
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, isProgram ? 0777 : 0666));
  if (file.number < 0) return failure(path, systemReason());
  // Only root may give a file away, and only a member may give it to a group.
  if (exists && fchown(file.number, old.st_uid, old.st_gid) != 0) std::ignore = fchown(file.number, -1, old.st_gid);
  if ((!exists || isProgram || fchmod(file.number, old.st_mode & 0777) == 0) && file.writeAll(contents) &&
      fsync(file.number) == 0 && rename(draft.c_str(), target.c_str()) == 0)
    return {};
  const std::string reason = systemReason();
  unlink(draft.c_str());
  return failure(path, reason);
}

tl::expected<void, std::string> makeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return failure(path, error.message());
  return {};
}

std::string cacheFolder() {
  if (const char* cache = secure_getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0')
    return std::string(cache) + "/tilescope";
  const char* home = secure_getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/tilescope" : "";
}

} // namespace tilescope::os
