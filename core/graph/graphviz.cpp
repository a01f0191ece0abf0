#include "core/graph/graphviz.h"

#include <array>
#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace tilescope::graph {
namespace {

constexpr auto timeLimit = std::chrono::seconds(30);
constexpr int pollMs = 10;

/// Gives an error number, or 0. The socket is the child's standard input and output.
int spawnDot(std::string_view format, int socket, pid_t& process) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string program = "dot";
  std::string flag = "-T" + std::string(format);
  const std::array<char*, 3> arguments{program.data(), flag.data(), nullptr};
  const int error = posix_spawnp(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Sends all of `input` and reads until the peer closes.
tl::expected<std::string, std::string> converse(int socket, std::string_view input, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + timeLimit;
  std::string output;
  std::array<char, 1 << 14> buffer{};
  while (!stop.stop_requested()) {
    if (std::chrono::steady_clock::now() > deadline)
      return tl::unexpected<std::string>("Graphviz took too long over this graph.");
    if (input.empty()) shutdown(socket, SHUT_WR);
    pollfd watched{socket, static_cast<short>(input.empty() ? POLLIN : POLLIN | POLLOUT), 0};
    if (poll(&watched, 1, pollMs) <= 0) continue;
    if ((watched.revents & POLLOUT) != 0) {
      const ssize_t sent = send(socket, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent > 0) input.remove_prefix(sent);
    }
    const ssize_t received = recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (received > 0) output.append(buffer.data(), received);
    if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR)) return output;
  }
  return tl::unexpected<std::string>("The layout was cancelled.");
}

} // namespace

tl::expected<std::string, std::string> runGraphviz(std::string_view dot, std::string_view format,
                                                   const std::stop_token& stop) {
  const auto cannotStart = [](int error) {
    return tl::make_unexpected(error == ENOENT
                                   ? "Graphs need Graphviz's `dot`: sudo apt-get install graphviz"
                                   : "Graphviz could not be started: " + std::generic_category().message(error));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return cannotStart(errno);
  pid_t process = 0;
  const int error = spawnDot(format, ends[1], process);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    return cannotStart(error);
  }

  auto output = converse(ends[0], dot, stop);
  close(ends[0]);
  if (!output) kill(process, SIGKILL);
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  if (output && (status != 0 || output->empty()))
    return tl::unexpected<std::string>("Graphviz could not lay this graph out.");
  return output;
}

} // namespace tilescope::graph
