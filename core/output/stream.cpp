#include "core/output/stream.h"

#include "core/os/files.h"

#include <charconv>
#include <fcntl.h>
#include <filesystem>
#include <optional>
#include <thread>
#include <unistd.h>

namespace tilescope::output {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// /dev/stdout leads to whatever the shell redirected to, and only the descriptor knows where in that file we are.
std::optional<int> descriptorNamedBy(const std::string& path) {
  for (const fs::path link : os::linksFrom(path)) {
    std::error_code error;
    const std::string name = link.filename();
    int number = 0;
    if (fs::equivalent(link.parent_path(), "/proc/self/fd", error) &&
        std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc())
      return number;
  }
  return std::nullopt;
}

/// Opening a FIFO would wait for ever if nobody comes to read it.
int openWhenRead(const std::string& path) {
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (true) {
    const int file = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file >= 0) fcntl(file, F_SETFL, 0);
    if (file >= 0 || errno != ENXIO || std::chrono::steady_clock::now() > deadline) return file;
    std::this_thread::sleep_for(10ms);
  }
}

} // namespace

bool isStream(const std::string& path) {
  std::error_code error;
  return fs::is_fifo(path, error) || fs::is_character_file(path, error) || descriptorNamedBy(path);
}

tl::expected<void, std::string> writeToStream(const std::string& path, std::string_view contents) {
  const std::optional<int> own = descriptorNamedBy(path);
  const os::Descriptor file(own ? fcntl(*own, F_DUPFD_CLOEXEC, 0) : openWhenRead(path));
  if (file.number >= 0 && file.writeAll(contents)) return {};
  return tl::unexpected(path + ": " + (errno == ENXIO ? "no process is reading from this pipe" : os::systemReason()));
}

} // namespace tilescope::output
