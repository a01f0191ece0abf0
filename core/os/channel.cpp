#include "core/os/channel.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tilescope::os {
namespace {

constexpr int pollMilliseconds = 10;

bool waitFor(int descriptor, short event, const Deadline& deadline) {
  while (descriptor >= 0 && !deadline.isStopped() && !deadline.isLate()) {
    pollfd watched{descriptor, event, 0};
    const int ready = poll(&watched, 1, deadline.isEndless() ? -1 : pollMilliseconds);
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
  return false;
}

bool worthRetrying(ssize_t moved) { return moved < 0 && (errno == EINTR || errno == EAGAIN); }

} // namespace

Channel Channel::toParent() {
  Channel channel(STDIN_FILENO, dup(STDOUT_FILENO));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return channel;
}

bool Channel::write(std::string_view bytes, const Deadline& deadline) const {
  while (!bytes.empty() && waitFor(output_, POLLOUT, deadline)) {
    ssize_t moved = send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (moved < 0 && errno == ENOTSOCK) moved = ::write(output_, bytes.data(), bytes.size());
    if (worthRetrying(moved)) continue;
    if (moved <= 0) return false;
    bytes.remove_prefix(moved);
  }
  return bytes.empty();
}

bool Channel::readMore(const Deadline& deadline) {
  if (hasEnded_ || !waitFor(input_, POLLIN, deadline)) return false;
  std::array<char, 65536> chunk; // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t moved = read(input_, chunk.data(), chunk.size());
  if (moved > 0) pending_.append(chunk.data(), moved);
  hasEnded_ = moved <= 0 && !worthRetrying(moved);
  return !hasEnded_;
}

std::string Channel::takePending(size_t count) {
  std::string taken = pending_.substr(0, count);
  pending_.erase(0, count);
  searched_ = 0;
  return taken;
}

std::optional<std::string> Channel::readLine(const Deadline& deadline) {
  while ((searched_ = std::min(pending_.find('\n', searched_), pending_.size())) == pending_.size())
    if (!readMore(deadline)) return std::nullopt;
  std::string line = takePending(searched_ + 1);
  line.pop_back();
  return line;
}

std::optional<std::string> Channel::readBytes(size_t count, const Deadline& deadline) {
  while (pending_.size() < count)
    if (!readMore(deadline)) return std::nullopt;
  return takePending(count);
}

std::optional<std::string> Channel::readToEnd(const Deadline& deadline) {
  while (readMore(deadline)) {
  }
  return hasEnded_ ? std::optional(takePending(pending_.size())) : std::nullopt;
}

bool Channel::isQuiet() const {
  pollfd watched{input_, POLLIN, 0};
  return !hasEnded_ && pending_.empty() && poll(&watched, 1, 0) == 0;
}

} // namespace tilescope::os
