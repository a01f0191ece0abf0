#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <sys/types.h>
#include <vector>

namespace tilescope::run {

/// How long to wait for another process.
class Patience {
public:
  /// With no `seconds`, until it is stopped.
  explicit Patience(std::stop_token stop = {}, std::optional<double> seconds = {})
      : stop_(std::move(stop)), seconds_(seconds) {}

  bool isStopped() const { return stop_.stop_requested(); }
  bool isLate() const;

private:
  std::stop_token stop_;
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Lines over descriptors that it does not own. Both calls fail when the peer has gone, or patience ends.
class Lines {
public:
  Lines(int input, int output) : input_(input), output_(output) {}

  bool write(std::string_view bytes, const Patience& patience = Patience()) const;
  std::optional<std::string> read(const Patience& patience = Patience());
  bool hasEnded() const { return hasEnded_; }

private:
  int input_;
  int output_;
  std::string pending_;
  size_t searched_ = 0;
  bool hasEnded_ = false;
};

/// A child whose standard input and output are ours. No shell reads its words.
class Process {
public:
  enum class Group {
    Own, ///< Whatever it starts ends with it.
    Ours ///< It may ask for a password on the terminal.
  };

  /// Throws std::system_error if the program cannot be started.
  Process(std::vector<std::string> words, Group group);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Lines& lines() { return lines_; }
  /// What it has written to standard error since the last call, cut to its end.
  std::string takeErrors();
  /// Closes its input, and kills it if it outlives that for long. Says how it ended: "exit status 1".
  std::string end();

private:
  bool waitBriefly(double seconds) const;

  Group group_;
  pid_t process_ = 0;
  int socket_ = -1;
  int errors_ = -1;
  off_t errorsTaken_ = 0;
  Lines lines_{-1, -1};
  std::string ending_;
};

} // namespace tilescope::run
