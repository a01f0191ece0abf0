#include "core/run/protocol/codec.h"
#include "core/run/protocol/job_folder.h"
#include "core/run/protocol/summary.h"
#include "gpu/runner/child.h"
#include "gpu/runner/compiler_child.h"
#include "gpu/runner/device_child.h"
#include "gpu/runner/session.h"

#include <csignal>
#include <cstdio>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace tilescope;
using namespace tilescope::runner;

constexpr const char* usage =
    R"(usage: tilescope-runner FOLDER [-o RESULTS.json] [--budget SECONDS] [--python PROGRAM] [--force]
       tilescope-runner --serve

Runs the job that `tilescope run --job FOLDER` wrote, and prints a summary. The results go to
FOLDER/results.json unless -o names another file; --force lets them replace one that is not an
earlier run's. --serve takes a job from `tilescope run --via`.
)";

enum ExitStatus { Done = 0, KernelFailed = 1, BadCall = 2 };

ExitStatus complain(const std::string& message) {
  std::fprintf(stderr, "tilescope-runner: error: %s\n", message.c_str());
  return BadCall;
}

/// Says that it is there, reads one job and answers with events. The end of its input cancels the job.
ExitStatus serve() {
  os::Channel channel(STDIN_FILENO, STDOUT_FILENO);
  const auto send = [&](const run::Event& event) { channel.write(run::encode(event) + "\n"); };
  send({.progress = "the runner has started"});
  const auto job = run::decode<run::Job>(channel.readLine().value_or(""));
  if (!job) {
    send({.error = "the runner cannot read the job: " + job.error(), .isLast = true});
    return BadCall;
  }
  std::stop_source cancel;
  const std::jthread watcher([&](const std::stop_token& done) {
    awaitHangUp(done);
    cancel.request_stop();
  });
  runJob(*job, send, cancel.get_token());
  return Done;
}

ExitStatus runFolder(std::vector<std::string> words) {
  output::Writer writer(std::erase(words, "--force") > 0);
  auto job = run::readJob(words.front());
  if (!job) return complain(job.error());
  writer.protect(words.front() + "/job.json");
  for (const run::File* file : run::filesOf(*job)) writer.protect(words.front() + "/" + file->name);
  std::string resultsPath = words.front() + "/results.json";
  for (size_t at = 1; at < words.size(); at += 2) {
    if (at + 1 == words.size()) return complain(words[at] + " needs a value");
    char* end = nullptr;
    const std::string& value = words[at + 1];
    if (words[at] == "-o")
      resultsPath = value;
    else if (words[at] == "--python")
      job->settings.python = value;
    else if (words[at] == "--budget")
      job->settings.budgetSeconds = std::strtod(value.c_str(), &end);
    else
      return complain("unknown option " + words[at] + " (see --help)");
    if (end != nullptr && (*end != '\0' || !(job->settings.budgetSeconds > 0)))
      return complain("--budget needs a number of seconds");
  }

  run::Results results = run::pendingResults(*job);
  output::Outcome written = run::writeProgress(writer, resultsPath, results);
  if (!written) return complain(written.error().forCommandLine());
  size_t finished = 0;
  os::Deadline sinceSaved({}, 0);
  const auto take = [&](const run::Event& event) {
    run::record(results, event);
    if (event.kernel)
      std::fprintf(stderr, "[%zu/%zu] %s\n", ++finished, results.kernels.size(),
                   run::describeRun(*event.kernel).c_str());
    if (!event.isLast && !sinceSaved.isLate()) return;
    written = event.isLast ? run::writeResults(writer, resultsPath, results)
                           : run::writeProgress(writer, resultsPath, results);
    sinceSaved = os::Deadline({}, results.kernels.size() > 50 ? 1 : 0);
  };
  runJob(*job, take, {});
  std::fputs(run::summaryText(results).c_str(), stdout);
  std::fflush(stdout);
  if (!results.error.empty()) complain(results.error);
  if (!written) return complain(written.error().forCommandLine());
  if (run::wouldLoseTimings(resultsPath, results))
    std::fprintf(stderr, "tilescope-runner: note: nothing ran, so %s was left unchanged\n", resultsPath.c_str());
  return run::hasPassed(results) ? Done : KernelFailed;
}

} // namespace

int main(int argc, char** argv) try {
  prctl(PR_SET_NAME, "tilescope-runner");
  std::signal(SIGPIPE, SIG_IGN);
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string first = words.empty() ? "-" : words.front();
  if (first == "--serve") return serve();
  if (first == "--compiler-child") {
    serveRequests(answerAsCompiler);
  } else if (first == "--device-child") {
    DeviceChild child;
    serveRequests([&](run::Request request) { return child.answer(std::move(request)); });
  } else if (first.starts_with('-')) {
    std::fputs(usage, first == "--help" ? stdout : stderr);
    return first == "--help" ? Done : BadCall;
  } else {
    return runFolder(words);
  }
  return Done;
} catch (const std::exception& error) {
  return complain(error.what());
}
