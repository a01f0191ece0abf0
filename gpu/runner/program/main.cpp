#include "core/run/protocol/codec.h"
#include "core/run/protocol/job_folder.h"
#include "core/run/protocol/joined_jobs.h"
#include "core/run/protocol/summary.h"
#include "gpu/runner/child.h"
#include "gpu/runner/compiler_child.h"
#include "gpu/runner/device_child.h"
#include "gpu/runner/session.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

namespace {

using namespace tilescope;
using namespace tilescope::runner;

constexpr const char* usage =
    R"(usage: tilescope-runner JOB... [-o RESULTS.json] [--budget SECONDS] [--limit SECONDS]
                               [--compile-limit SECONDS] [--python PROGRAM] [--force]
       tilescope-runner --serve

Runs the jobs that `tilescope run --job JOB` wrote, as one, and prints a summary. The results go to
results.json in the first job's folder unless -o names another file; --force lets them replace one
that is not an earlier run's. --serve takes a job from `tilescope run --via`.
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

struct Call {
  std::vector<std::string> folders;
  std::optional<std::string> resultsPath;
  std::optional<std::string> python;
  std::vector<std::pair<double run::Settings::*, double>> limits;
  bool force = false;
};

tl::expected<Call, std::string> parseCall(const std::vector<std::string>& words) {
  const std::map<std::string, double run::Settings::*> limits{{"--budget", &run::Settings::budgetSeconds},
                                                              {"--limit", &run::Settings::kernelSeconds},
                                                              {"--compile-limit", &run::Settings::compileSeconds}};
  Call call;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-')) {
      call.folders.push_back(word);
    } else if (word == "--force") {
      call.force = true;
    } else if (word != "-o" && word != "--python" && !limits.contains(word)) {
      return tl::unexpected("unknown option " + word + " (see --help)");
    } else if (++at == words.size()) {
      return tl::unexpected(word + " needs a value");
    } else if (limits.contains(word)) {
      char* end = nullptr;
      const double seconds = std::strtod(words[at].c_str(), &end);
      if (*end != '\0' || !(seconds > 0)) return tl::unexpected(word + " needs a number of seconds");
      call.limits.emplace_back(limits.at(word), seconds);
    } else {
      (word == "-o" ? call.resultsPath : call.python) = words[at];
    }
  }
  if (call.folders.empty()) return tl::unexpected<std::string>("name at least one job's folder (see --help)");
  return call;
}

/// Also protects the jobs' files from the writer.
tl::expected<run::Job, std::string> readJobs(const Call& call, output::Writer& writer) {
  std::vector<run::NamedJob> jobs;
  for (const std::string& folder : call.folders) {
    auto job = run::readJob(folder);
    if (!job) return job;
    writer.protect(folder + "/job.json");
    for (const run::File* file : run::filesOf(*job)) writer.protect(folder + "/" + file->name);
    jobs.push_back({folder, std::move(*job)});
  }
  run::Job job = run::joinJobs(std::move(jobs));
  if (call.python) job.settings.python = *call.python;
  for (const auto& [limit, seconds] : call.limits) job.settings.*limit = seconds;
  return job;
}

ExitStatus runFolders(const Call& call) {
  output::Writer writer(call.force);
  const auto job = readJobs(call, writer);
  if (!job) return complain(job.error());
  const std::string resultsPath = call.resultsPath.value_or(call.folders.front() + "/results.json");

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
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--serve") return serve();
  if (first == "--compiler-child") {
    serveRequests(answerAsCompiler);
  } else if (first == "--device-child") {
    DeviceChild child;
    serveRequests([&](run::Request request) { return child.answer(std::move(request)); });
  } else if (words.empty() || std::ranges::count(words, "--help") > 0) {
    std::fputs(usage, words.empty() ? stderr : stdout);
    return words.empty() ? BadCall : Done;
  } else {
    const auto call = parseCall(words);
    return call ? runFolders(*call) : complain(call.error());
  }
  return Done;
} catch (const std::exception& error) {
  return complain(error.what());
}
