#include "app/files/files.h"

#include "core/base/detection.h"
#include "core/os/files.h"

#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <unistd.h>

namespace tilescope::files {
namespace {

namespace fs = std::filesystem;

constexpr size_t maxTextBytes = size_t{64} << 20;

std::string tooLarge() { return fmt::format("it is larger than {} MB", maxTextBytes >> 20); }

tl::unexpected<std::string> lastError() { return tl::unexpected(os::systemReason()); }

} // namespace

tl::expected<std::string, std::string> readText(const std::string& path) {
  const os::Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number < 0) return lastError();
  std::string text;
  std::array<char, 65536> chunk{};
  while (text.size() <= maxTextBytes) {
    const ssize_t count = read(file.number, chunk.data(), chunk.size());
    if (count == 0) return text;
    if (count < 0 && errno != EINTR) return lastError();
    text.append(chunk.data(), std::max<ssize_t>(count, 0));
  }
  return tl::unexpected(tooLarge());
}

Diagnostic readingFault(const std::string& error) {
  return {error == tooLarge() ? "E105" : "E100", {}, "cannot read the file: " + error, ""};
}

bool isFolder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool hasSourceExtension(const std::string& path) {
  constexpr std::array extensions{".c",  ".cc",  ".cpp", ".cxx", ".c++", ".m",   ".mm", ".h",
                                  ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp"};
  return platformOfExtension(path) || std::ranges::count(extensions, lowerExtension(path)) > 0;
}

bool isSourceFile(const std::string& path) {
  std::error_code error;
  const std::string real = fs::canonical(path, error).string();
  return hasSourceExtension(real) || lowerExtension(real) == ".ipynb";
}

} // namespace tilescope::files
