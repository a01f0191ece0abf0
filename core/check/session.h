#pragma once

#include "core/check/coverage.h"
#include "core/check/variation.h"

namespace tilescope::check {

/// What came of one variation.
struct Attempt {
  bool isValid = false; ///< The source ran it to the end without a fault.
  bool isTooLong = false;
  bool agrees = false; ///< The two sides were compared, and agree.
  bool writes = false; ///< They agree on something that changed, and is not NaN.
  int64_t steps = 0;   ///< Of the source.
  int64_t work = 0;    ///< Of both sides, if the source is valid.
  int opsRun = 0;
  std::map<const simt::Op*, sim::TestOutcomes> tests; ///< Even where the source went wrong.
};

/// Compares a kernel and its tile program on one launch after another until they disagree, and tracks the work spent.
/// Work is counted in simulated steps, so that the check is the same on every machine.
class Session {
public:
  /// The kernel and the program must outlive it.
  Session(const simt::Kernel& kernel, const tile::Program& program, std::stop_token stop);

  /// Checks the launch that was given or inferred.
  const sim::CheckResult& begin(const sim::Launch& launch);
  /// Lets the launches from now on take this much work in all, and this many steps of the source each.
  void allow(int64_t work, int64_t stepsEach);
  bool isOver() const { return work_ <= 0 || hasDisagreed() || stop_.stop_requested(); }
  /// Does nothing once the session is over.
  Attempt attempt(const Varier& varier, const Variation& variation) { return run(varier, variation, false); }
  /// The same, but the program runs only if the source did something new.
  Attempt probe(const Varier& varier, const Variation& variation) { return run(varier, variation, true); }

  const simt::Kernel& kernel() const { return kernel_; }
  const tile::Program& firstProgram() const { return *programs_.front(); }
  bool hasRunFirstProgram() const { return matchesOf_.front() > 0; }
  const Coverage& coverage() const { return *coverage_; }
  /// The variations that extended the coverage, the latest last.
  const std::vector<std::pair<Variation, Attempt>>& finds() const { return finds_; }
  int64_t stepsEach() const { return stepsEach_; }
  int64_t workLeft() const { return work_; }
  bool hasDisagreed() const { return result_.disagrees; }
  /// Of the launch that disagreed, or else of the first that matched, or else of the first.
  sim::CheckResult result() &&;

private:
  Attempt run(const Varier& varier, const Variation& variation, bool isProbe);
  /// With the program that the launcher picks, and now and then with those that it would fall back to.
  sim::CheckResult judge(const sim::SourceRun& source, sim::JudgeOptions options);
  /// The first program's split form is only for large launches, but is right for all. Returns a disagreement.
  std::optional<sim::CheckResult> judgeSplit(const sim::SourceRun& source, const sim::JudgeOptions& options);
  void adopt(sim::CheckResult further);
  void noteRejection(const sim::CheckResult& result);

  const simt::Kernel& kernel_;
  std::stop_token stop_;
  std::vector<const tile::Program*> programs_; ///< The chain of fallbacks.
  std::vector<int> matchesOf_;                 ///< For each program.
  int matchesOfSplit_ = 0;
  std::optional<Coverage> coverage_;
  sim::CheckResult result_;
  std::vector<Variation> tried_;
  std::vector<std::pair<Variation, Attempt>> finds_;
  int64_t work_ = 0;
  int64_t stepsEach_ = 0;
  int64_t firstTileSteps_ = 0;
};

} // namespace tilescope::check
