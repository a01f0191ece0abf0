#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace tilescope::os {

/// When to give up waiting: on a stop request, or some seconds from now. By default, never.
class Deadline {
public:
  explicit Deadline(std::stop_token stop = {}, std::optional<double> seconds = {})
      : stop_(std::move(stop)), seconds_(seconds) {}

  bool isStopped() const { return stop_.stop_requested(); }
  bool isLate() const {
    return seconds_ && std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() > *seconds_;
  }
  bool isEndless() const { return !seconds_ && !stop_.stop_possible(); }

private:
  std::stop_token stop_;
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace tilescope::os
