#pragma once

#include "core/os/channel.h"

#include <optional>
#include <string>

namespace tilescope::frontend {

/// The exit status of a worker that has reached a limit.
enum class LimitStatus { Memory = 70, Time, Stack };

constexpr int workerMemoryMegabytes = 2048;
// Of processor time.
constexpr int parseSeconds = 4;
constexpr int kernelSeconds = 2;

/// A message follows its length. Both calls fail once the peer has gone or the deadline has passed.
bool sendMessage(const os::Channel& channel, std::string_view message, const os::Deadline& deadline = os::Deadline());
std::optional<std::string> receiveMessage(os::Channel& channel, const os::Deadline& deadline = os::Deadline());

} // namespace tilescope::frontend
