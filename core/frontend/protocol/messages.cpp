#include "core/frontend/protocol/messages.h"

#include <cstdint>
#include <cstring>

namespace tilescope::frontend {

bool sendMessage(const os::Channel& channel, std::string_view message, const os::Deadline& deadline) {
  const uint64_t size = message.size();
  return channel.write({reinterpret_cast<const char*>(&size), sizeof size}, deadline) &&
         channel.write(message, deadline);
}

std::optional<std::string> receiveMessage(os::Channel& channel, const os::Deadline& deadline) {
  uint64_t size = 0;
  const auto prefix = channel.readBytes(sizeof size, deadline);
  if (!prefix) return std::nullopt;
  std::memcpy(&size, prefix->data(), sizeof size);
  if (size > (uint64_t{workerMemoryMegabytes} << 20)) return std::nullopt;
  return channel.readBytes(size, deadline);
}

} // namespace tilescope::frontend
