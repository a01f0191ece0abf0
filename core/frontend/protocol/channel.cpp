#include "core/frontend/protocol/channel.h"

#include <cerrno>
#include <cstdint>
#include <poll.h>
#include <sys/socket.h>

namespace tilescope::frontend {
namespace {

constexpr int pollMilliseconds = 10;

bool worthRetrying(ssize_t moved) { return moved < 0 && (errno == EINTR || errno == EAGAIN); }

} // namespace

bool Channel::waitFor(short event) const {
  while (!giveUp_ || !giveUp_()) {
    pollfd watched{socket_, event, 0};
    const int ready = poll(&watched, 1, giveUp_ ? pollMilliseconds : -1);
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) return false;
  }
  return false;
}

bool Channel::write(std::string_view bytes) const {
  while (!bytes.empty() && waitFor(POLLOUT)) {
    const ssize_t moved = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (worthRetrying(moved)) continue;
    if (moved <= 0) return false;
    bytes.remove_prefix(moved);
  }
  return bytes.empty();
}

bool Channel::read(char* bytes, size_t count) const {
  while (count > 0 && waitFor(POLLIN)) {
    const ssize_t moved = recv(socket_, bytes, count, MSG_DONTWAIT);
    if (worthRetrying(moved)) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return count == 0;
}

bool Channel::send(std::string_view message) const {
  const uint64_t size = message.size();
  return write({reinterpret_cast<const char*>(&size), sizeof size}) && write(message);
}

std::optional<std::string> Channel::receive() const {
  uint64_t size = 0;
  if (!read(reinterpret_cast<char*>(&size), sizeof size) || size > (uint64_t{workerMemoryMegabytes} << 20))
    return std::nullopt;
  std::string message(size, '\0');
  if (!read(message.data(), size)) return std::nullopt;
  return message;
}

} // namespace tilescope::frontend
