#pragma once

#include "core/os/process.h"
#include "core/run/protocol/requests.h"

#include <functional>
#include <memory>

namespace tilescope::runner {

/// A child that answers requests. It is started when it is first asked, and again after it has crashed or hung.
class Child {
public:
  static Child device();
  static Child compiler();
  static Child python(const run::Settings& settings);

  /// Whatever goes wrong becomes a reply. Once it is stopped, that is NotRun.
  run::Reply ask(const run::Request& request, double seconds, const std::stop_token& stop);
  bool isRunning() const { return process_ != nullptr; }
  /// How often it has been started. A new process has lost what the last one had compiled.
  int starts() const { return starts_; }

private:
  Child(std::string role, std::vector<std::string> words) : role_(std::move(role)), words_(std::move(words)) {}

  std::string role_;
  std::vector<std::string> words_;
  std::unique_ptr<os::Process> process_;
  int starts_ = 0;
};

/// The other end: answers on standard input and output. It ends the process when the parent goes, even while `answer`
/// hangs.
void serveRequests(const std::function<run::Reply(run::Request)>& answer);

/// Returns when standard input has been closed at its other end, or on a stop.
void awaitHangUp(const std::stop_token& stop);

} // namespace tilescope::runner
