#include "core/frontend/worker_process.h"

#include <array>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace tilescope::frontend {
namespace {

std::string workerPath() {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t length = readlink("/proc/self/exe", buffer.data(), buffer.size());
  const std::string program(buffer.data(), std::max<ssize_t>(length, 0));
  const std::string beside = program.substr(0, program.rfind('/')) + "/tilescope-frontend";
  return length > 0 && access(beside.c_str(), X_OK) == 0 ? beside : TILESCOPE_BUILT_WORKER;
}

} // namespace

Frontend::Child::Child() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot open a socket to the front end");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  // Whatever Clang prints as it dies must not mix with our own output.
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string path = workerPath();
  std::string serve = "--serve";
  const std::array<char*, 3> arguments{path.data(), serve.data(), nullptr};
  const int error = posix_spawn(&process_, path.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), "cannot start " + path);
  }
  socket_ = ends[0];
}

Frontend::Child::~Child() {
  finish();
  close(socket_);
}

bool Frontend::Child::isIdle() const {
  pollfd watched{socket_, POLLIN, 0};
  return poll(&watched, 1, 0) == 0;
}

int Frontend::Child::finish() {
  if (process_ == 0) return 0;
  kill(process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

} // namespace tilescope::frontend
