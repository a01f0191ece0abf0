#include "core/run/protocol/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <utility>

namespace tilescope::run {
namespace {

constexpr int pollMilliseconds = 20;
constexpr off_t keptErrorBytes = 2000;
constexpr double graceSeconds = 1.5;

bool waitFor(int descriptor, short event, const Patience& patience) {
  while (!patience.isStopped() && !patience.isLate()) {
    pollfd watched{descriptor, event, 0};
    const int ready = poll(&watched, 1, pollMilliseconds);
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
  return false;
}

bool worthRetrying(ssize_t moved) { return moved < 0 && (errno == EINTR || errno == EAGAIN); }

} // namespace

bool Patience::isLate() const {
  return seconds_ && std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() > *seconds_;
}

bool Lines::write(std::string_view bytes, const Patience& patience) const {
  while (!bytes.empty() && waitFor(output_, POLLOUT, patience)) {
    ssize_t moved = send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (moved < 0 && errno == ENOTSOCK) moved = ::write(output_, bytes.data(), bytes.size());
    if (worthRetrying(moved)) continue;
    if (moved <= 0) return false;
    bytes.remove_prefix(moved);
  }
  return bytes.empty();
}

std::optional<std::string> Lines::read(const Patience& patience) {
  std::array<char, 65536> chunk; // NOLINT(cppcoreguidelines-pro-type-member-init)
  while ((searched_ = std::min(pending_.find('\n', searched_), pending_.size())) == pending_.size()) {
    if (hasEnded_ || !waitFor(input_, POLLIN, patience)) return std::nullopt;
    const ssize_t moved = ::read(input_, chunk.data(), chunk.size());
    if (moved > 0) pending_.append(chunk.data(), moved);
    hasEnded_ = moved <= 0 && !worthRetrying(moved);
  }
  std::string line = pending_.substr(0, searched_);
  pending_.erase(0, std::exchange(searched_, 0) + 1);
  return line;
}

Process::Process(std::vector<std::string> words, Group group) : group_(group) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a socket");
  errors_ = memfd_create("errors", MFD_CLOEXEC);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (errors_ >= 0) posix_spawn_file_actions_adddup2(&actions, errors_, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (group == Group::Own) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawnp(&process_, pointers.front(), &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    close(errors_);
    throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
  }
  socket_ = ends[0];
  lines_ = Lines(socket_, socket_);
}

Process::~Process() {
  end();
  close(errors_);
}

std::string Process::takeErrors() {
  struct stat file{};
  if (fstat(errors_, &file) != 0) return "";
  const off_t start = std::max(std::exchange(errorsTaken_, file.st_size), file.st_size - keptErrorBytes);
  std::string text(file.st_size - start, '\0');
  text.resize(std::max<ssize_t>(pread(errors_, text.data(), text.size(), start), 0));
  return text.substr(0, text.find_last_not_of(" \r\n") + 1);
}

/// Leaves it unreaped, so that its number stays ours to signal.
bool Process::waitBriefly(double seconds) const {
  for (const Patience patience({}, seconds); !patience.isLate();) {
    siginfo_t state{};
    if (waitid(P_PID, process_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return false;
}

std::string Process::end() {
  if (process_ == 0) return ending_;
  close(socket_);
  lines_ = Lines(-1, -1);
  if (!waitBriefly(graceSeconds) && group_ == Group::Ours) {
    kill(process_, SIGTERM);
    waitBriefly(graceSeconds);
  }
  kill(group_ == Group::Own ? -process_ : process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return ending_ = WIFSIGNALED(status) ? "signal " + std::to_string(WTERMSIG(status))
                                       : "exit status " + std::to_string(WEXITSTATUS(status));
}

} // namespace tilescope::run
