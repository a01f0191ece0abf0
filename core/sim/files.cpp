#include "core/sim/files.h"

#include <filesystem>
#include <fstream>

namespace tilescope::sim {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t maxFileBytes = uintmax_t{1} << 32;

tl::unexpected<std::string> failure(const std::string& path, const std::string& reason) {
  return tl::unexpected(path + ": " + reason);
}

std::string systemReason() { return std::generic_category().message(errno); }

} // namespace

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

tl::expected<void, std::string> replaceFile(const std::string& path, std::string_view contents) {
  const std::string partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  std::error_code error;
  if (file) fs::rename(partial, path, error);
  if (file && !error) return {};
  const std::string reason = error ? error.message() : systemReason();
  fs::remove(partial, error);
  return failure(path, reason);
}

tl::expected<void, std::string> makeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return failure(path, error.message());
  return {};
}

} // namespace tilescope::sim
