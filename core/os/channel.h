#pragma once

#include "core/os/deadline.h"

#include <string>

namespace tilescope::os {

/// Bytes to and from another process, over descriptors that it does not own. Every call fails once the peer has gone or
/// the deadline has passed. A read that fails loses nothing, and a socket whose peer has gone raises no signal.
class Channel {
public:
  Channel(int input, int output) : input_(input), output_(output) {}
  /// Takes over standard input and output. What else the process prints then goes to standard error.
  static Channel toParent();

  bool write(std::string_view bytes, const Deadline& deadline = Deadline()) const;
  /// Without its line end.
  std::optional<std::string> readLine(const Deadline& deadline = Deadline());
  std::optional<std::string> readBytes(size_t count, const Deadline& deadline = Deadline());
  /// All that comes until the peer closes its end.
  std::optional<std::string> readToEnd(const Deadline& deadline = Deadline());

  /// Whether a read has found the peer's end closed.
  bool hasEnded() const { return hasEnded_; }
  /// Whether the peer is still there, and has sent nothing that is unread.
  bool isQuiet() const;

private:
  bool readMore(const Deadline& deadline);
  std::string takePending(size_t count);

  int input_;
  int output_;
  std::string pending_;
  size_t searched_ = 0; ///< How much of `pending_` is known to hold no line end.
  bool hasEnded_ = false;
};

} // namespace tilescope::os
