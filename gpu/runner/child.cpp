#include "gpu/runner/child.h"

#include "core/run/protocol/codec.h"
#include "core/run/protocol/summary.h"

#include <csignal>
#include <cstdlib>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace tilescope::runner {
namespace {

using run::Reply;
using run::Status;

constexpr const char* conversionChild =
#include "conversion_child.py.inc"
    ;

/// `python -c` would import from the current folder, whose files are not ours to run.
constexpr const char* pythonStart = "import sys; sys.path = [folder for folder in sys.path if folder]; "
                                    "exec(compile(sys.argv[1], 'conversion_child.py', 'exec'))";

} // namespace

Child Child::device() { return {"the process that runs the original", {"/proc/self/exe", "--device-child"}}; }

Child Child::compiler() { return {"NVRTC", {"/proc/self/exe", "--compiler-child"}}; }

Child Child::python(const run::Settings& settings) {
  const char* preferred = secure_getenv("TILESCOPE_PYTHON");
  const std::string program = !settings.python.empty() ? settings.python : preferred != nullptr ? preferred : "python3";
  return {"Python", {program, "-c", pythonStart, conversionChild}};
}

Reply Child::ask(const run::Request& request, double seconds, const std::stop_token& stop) {
  if (stop.stop_requested()) return {Status::NotRun};
  try {
    if (!process_) {
      process_ = std::make_unique<os::Process>(words_, os::Process::Group::Own);
      ++starts_;
    }
  } catch (const std::system_error& error) {
    return {Status::NotRun, error.what()};
  }

  const os::Deadline deadline(stop, seconds);
  if (process_->channel().write(run::encode(request) + "\n", deadline))
    while (const auto line = process_->channel().readLine(deadline))
      if (auto reply = run::decode<Reply>(*line)) {
        if (reply->isFatal) process_.reset();
        return std::move(*reply);
      }

  const bool isLate = deadline.isLate();
  const std::unique_ptr<os::Process> lost = std::move(process_);
  const std::string ending = lost->end().text();
  const bool compiles = request.kind == run::Request::Kind::Compile;
  if (deadline.isStopped()) return {Status::NotRun};
  if (isLate)
    return {compiles ? Status::NotCompiled : Status::TimedOut,
            (compiles ? "the compiler" : "it") +
                (" did not finish within " + run::formatFigure(seconds) + " s, and was stopped")};
  const std::string errors = lost->takeErrors();
  return {compiles ? Status::NotCompiled : Status::Faulted,
          role_ + " crashed (" + ending + ")" + (errors.empty() ? "" : ": " + errors.substr(errors.rfind('\n') + 1))};
}

void awaitHangUp(const std::stop_token& stop) {
  pollfd watched{STDIN_FILENO, POLLRDHUP, 0};
  while (!stop.stop_requested() && poll(&watched, 1, 50) <= 0) {
  }
}

void serveRequests(const std::function<Reply(run::Request)>& answer) {
  const std::jthread watcher([] {
    awaitHangUp({});
    kill(getpid(), SIGKILL);
  });
  // A kernel's printf must not mix with the replies.
  os::Channel channel = os::Channel::toParent();
  while (const auto line = channel.readLine()) {
    auto request = run::decode<run::Request>(*line);
    channel.write(run::encode(request ? answer(*request) : Reply{Status::NotRun, request.error()}) + "\n");
  }
}

} // namespace tilescope::runner
