#include "core/os/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <utility>

namespace tilescope::os {
namespace {

constexpr off_t keptErrorBytes = 2000;
constexpr double graceSeconds = 1.5;

} // namespace

std::string besideProgram(const std::string& name) {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error).replace_filename(name);
}

std::string toolNamed(const std::string& name) {
  const std::string own = besideProgram(name);
  return access(own.c_str(), X_OK) == 0 ? own : name;
}

std::string Ending::text() const { return (isSignal ? "signal " : "exit status ") + std::to_string(number); }

Process::Process(std::vector<std::string> words, Group group, Errors errors) : group_(group) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a socket to " + words.front());
  if (errors == Errors::Kept) errors_ = memfd_create("errors", MFD_CLOEXEC);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (errors_ >= 0)
    posix_spawn_file_actions_adddup2(&actions, errors_, STDERR_FILENO);
  else
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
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
  channel_ = Channel(socket_, socket_);
}

Process::~Process() {
  end();
  close(errors_);
}

void Process::closeInput() const { shutdown(socket_, SHUT_WR); }

void Process::closeChannel() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  channel_ = Channel(-1, -1);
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
bool Process::waitBriefly() const {
  for (const Deadline deadline({}, graceSeconds); !deadline.isLate();) {
    siginfo_t state{};
    if (waitid(P_PID, process_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return false;
}

Ending Process::end() {
  closeChannel();
  if (process_ != 0 && !waitBriefly() && group_ == Group::Ours) {
    ::kill(process_, SIGTERM);
    waitBriefly();
  }
  return kill();
}

Ending Process::kill() {
  if (process_ == 0) return ending_;
  ::kill(group_ == Group::Own ? -process_ : process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  closeChannel();
  return ending_ = WIFSIGNALED(status) ? Ending{true, WTERMSIG(status)} : Ending{false, WEXITSTATUS(status)};
}

} // namespace tilescope::os
