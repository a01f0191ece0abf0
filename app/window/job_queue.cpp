#include "app/window/job_queue.h"

#include "core/convert/converter.h"
#include "core/convert/inputs.h"
#include "core/gallery/gallery.h"

#include <algorithm>

namespace tilescope::window {
namespace {

/// Launch files are read here, because their arrays can be large. One that cannot be used leaves only its path.
std::optional<Diagnostic> readLaunch(JobQueue::Job& job) {
  std::optional<sim::LaunchFile>& launch = job.options.launch;
  const std::string path = launch ? launch->path : sim::launchPathBeside(job.source.path);
  tl::expected<void, std::string> read;
  if (launch && !path.empty())
    read = sim::readLaunchFile(path).map([&](sim::LaunchFile file) { launch = std::move(file); });
  else if (job.source.path.starts_with('/'))
    read = useLaunchFilesBeside(job.source.path, job.options);
  if (read) return std::nullopt;
  launch = {.path = path};
  return Diagnostic{"E104", {}, "the launch file was ignored: " + read.error(), ""};
}

/// A gallery example has a second launch, for timing.
std::shared_ptr<const sim::LaunchFile> largeLaunchFor(const std::string& suggestedLaunch) {
  for (const auto entries : {gallery::entries(), gallery::nativeEntries()})
    for (const gallery::Entry& entry : entries)
      if (entry.smallLaunch == suggestedLaunch)
        if (auto large = sim::parseLaunchFile(entry.largeLaunch, {}))
          return std::make_shared<sim::LaunchFile>(std::move(*large));
  return nullptr;
}

Conversion run(Converter& converter, JobQueue::Job& job, const std::stop_token& stop,
               const Converter::Preview& preview) {
  job.options.keepIr = job.options.inspect = true;
  if (const auto launch = sim::parseLaunchFile(job.suggestedLaunch, {}); launch && !job.options.launch) {
    ConvertOptions withLaunch = job.options;
    withLaunch.launch = *launch;
    withLaunch.isLaunchFound = true;
    withLaunch.largeLaunch = largeLaunchFor(job.suggestedLaunch);
    Conversion result = converter.convert(job.source, withLaunch, stop, preview);
    const std::vector<Diagnostic> found = result.allDiagnostics();
    if (std::ranges::find(found, "E104", &Diagnostic::code) == found.end()) return result;
  }
  const std::optional<Diagnostic> fault = readLaunch(job);
  Conversion result = converter.convert(job.source, job.options, stop, preview);
  if (fault) result.diagnostics.push_back(*fault);
  return result;
}

} // namespace

void JobQueue::submit(Job job) {
  cancel(job.owner);
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(job));
  wake_.notify_one();
}

void JobQueue::hurry(const void* owner) {
  const std::scoped_lock lock(mutex_);
  const auto job = std::ranges::find(waiting_, owner, &Job::owner);
  if (job == waiting_.end()) return;
  std::rotate(waiting_.begin(), job, job + 1);
  makeWayForFirst();
}

void JobQueue::cancel(const void* owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(waiting_, [&](const Job& job) { return job.owner == owner; });
  if (!running_ || running_->owner != owner) return;
  running_.reset();
  stopRunning_.request_stop();
}

void JobQueue::makeWayForFirst() {
  if (!running_) return;
  waiting_.insert(waiting_.begin() + 1, std::move(*running_));
  running_.reset();
  stopRunning_.request_stop();
}

void JobQueue::work(const std::stop_token& quit) {
  Converter converter;
  os::SpareThreads spare(std::max(std::thread::hardware_concurrency(), 1U) - 1);
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, quit, [&] { return !waiting_.empty(); }) && !quit.stop_requested()) {
    running_ = std::move(waiting_.front());
    waiting_.pop_front();
    Job job = *running_;
    std::stop_source stop = stopRunning_ = std::stop_source();
    lock.unlock();

    const std::stop_callback stopOnQuit(quit, [&] { stop.request_stop(); });
    const bool isLaunchGiven = job.options.launch.has_value();
    converter.steer({.threads = &spare, .chosenKernel = job.chosenKernel});
    job.dependencies.conversionBegins();
    Conversion result = run(converter, job, stop.get_token(), [&](const Conversion& unchecked) {
      const std::scoped_lock delivering(mutex_);
      if (!stop.stop_requested()) job.deliver(unchecked, std::nullopt);
    });
    if (!stop.stop_requested()) job.dependencies.conversionEnded(job.source.text, job.options, result);
    Inputs inputs{isLaunchGiven ? std::move(job.options.launch) : std::nullopt, std::move(job.dependencies)};

    lock.lock();
    if (!stop.stop_requested()) job.deliver(std::move(result), std::move(inputs));
    running_.reset();
  }
}

} // namespace tilescope::window
