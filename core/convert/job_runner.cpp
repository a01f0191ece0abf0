#include "core/convert/job_runner.h"

#include <algorithm>

namespace tilescope {
namespace {

using namespace std::chrono_literals;

/// In a file with no more kernels, which takes no longer, all are translated before any is checked.
constexpr size_t fewKernels = 8;
constexpr auto moment = 500ms;
/// A file that takes no longer is shown once and whole, so that nothing flickers.
constexpr auto instant = 40ms;
constexpr auto timeBetweenShowings = 2s;
/// Emitting a long module for a preview may take only this part of the time.
constexpr int workPerShowing = 10;

} // namespace

JobRunner::JobRunner(std::vector<KernelJob>& jobs, const ConvertOptions& options, std::string_view text,
                     const Converter::Steering& steering, Show show, const std::stop_token& stop)
    : jobs_(jobs), options_(options), text_(text), steering_(steering), show_(std::move(show)), stop_(stop),
      stages_(jobs.size()), isShown_(jobs.size(), true), nextShowing_(began_ + timeBetweenShowings) {
  for (const KernelJob& job : jobs) {
    states_.push_back(std::make_shared<KernelState>(KernelState{pendingResultOf(job.source())}));
    names_.push_back(states_.back()->result.fullName());
  }
}

std::vector<bool> JobRunner::run() {
  os::SpareThreads none;
  os::SpareThreads& threads = steering_.threads != nullptr ? *steering_.threads : none;
  // A thread that finds every job taken leaves, and the one that is still translating then finishes its own.
  if (!jobs_.empty()) threads.repeat(jobs_.size() - 1, [this] { return step(); });
  std::vector<bool> isFinished(stages_.size());
  std::transform(stages_.begin(), stages_.end(), isFinished.begin(),
                 [](Stage stage) { return stage == Stage::Finished; });
  return isFinished;
}

bool JobRunner::isLong() const { return jobs_.size() > fewKernels || Clock::now() - began_ > moment; }

std::optional<size_t> JobRunner::chosen() const {
  if (!show_) return std::nullopt;
  const auto named = steering_.chosenKernel ? std::ranges::find(names_, steering_.chosenKernel()) : names_.end();
  return named == names_.end() ? 0 : named - names_.begin();
}

std::optional<size_t> JobRunner::takeNext() {
  std::optional<size_t> next = chosen();
  if (next && stages_[*next] != Stage::Waiting && (stages_[*next] != Stage::Translated || !isLong())) next.reset();
  // Without a preview, finishing a job first frees its memory soonest.
  for (const Stage stage : {show_ ? Stage::Waiting : Stage::Translated, show_ ? Stage::Translated : Stage::Waiting})
    if (const auto found = std::ranges::find(stages_, stage); !next && found != stages_.end())
      next = found - stages_.begin();
  if (next) stages_[*next] = stages_[*next] == Stage::Waiting ? Stage::Translating : Stage::Finishing;
  return next;
}

bool JobRunner::step() {
  std::unique_lock lock(mutex_);
  const std::optional<size_t> place = stop_.stop_requested() ? std::nullopt : takeNext();
  if (!place) return false;
  const bool translates = stages_[*place] == Stage::Translating;
  lock.unlock();

  KernelJob& job = jobs_[*place];
  translates ? job.translate(stop_) : finish(job);
  if (stop_.stop_requested()) return false;
  report(*place, translates ? Stage::Translated : Stage::Finished);
  return true;
}

void JobRunner::finish(KernelJob& job) const {
  if (options_.check) job.check(stop_);
  if (options_.inspect) job.inspect(text_, stop_);
  if (options_.check && !options_.inspect) job.warnIfSlower(stop_);
  job.dropLaunches();
}

bool JobRunner::isWorthShowing(size_t place) const {
  const auto hasReached = [&](Stage stage) { return std::ranges::min(stages_) >= stage; };
  if (hasReached(Stage::Finished)) return false; // The result itself follows.
  if (stages_[place] == Stage::Translated && hasReached(Stage::Translated)) return true;
  const bool isAwaited = isLong() || Clock::now() - began_ > instant;
  return (isAwaited && !isShown_[*chosen()]) || Clock::now() > nextShowing_;
}

void JobRunner::report(size_t place, Stage reached) {
  std::shared_ptr<KernelState> state;
  if (show_) {
    state = std::make_shared<KernelState>(KernelState{jobs_[place].result()});
    for (const tile::Program* program : jobs_[place].programs()) state->programs.push_back(*program);
  }
  const std::scoped_lock lock(mutex_);
  stages_[place] = reached;
  if (steering_.onProgress && reached == Stage::Finished)
    steering_.onProgress(std::ranges::count(stages_, Stage::Finished), stages_.size());
  if (!show_) return;
  states_[place] = std::move(state);
  isShown_[place] = false;
  if (!isWorthShowing(place)) return;
  const Clock::time_point start = Clock::now();
  show_(states_);
  isShown_.assign(isShown_.size(), true);
  nextShowing_ = Clock::now() + std::max<Clock::duration>(timeBetweenShowings, workPerShowing * (Clock::now() - start));
}

} // namespace tilescope
