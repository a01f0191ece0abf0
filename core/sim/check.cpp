#include "core/sim/check.h"

#include "core/base/walk.h"
#include "core/sim/compare.h"
#include "core/sim/tile_simulator.h"

#include <fmt/core.h>

namespace tilescope::sim {
namespace {

using Obstacle = CheckResult::Obstacle;
using Outcome = ThreadRun::Outcome;

/// Before a kernel with atomics is said to differ, this many orders of its threads must agree with each other.
constexpr uint32_t ordersBeforeDiffering = 6;
constexpr int64_t maxTileSteps = 2'000'000'000;

Obstacle obstacleOf(Outcome outcome) {
  switch (outcome) {
  case Outcome::Finished: return Obstacle::None;
  case Outcome::Race: return Obstacle::Race;
  case Outcome::Deadlock:
  case Outcome::OutOfBounds: return Obstacle::SourceFault;
  case Outcome::Undefined: return Obstacle::UndefinedValue;
  case Outcome::TooLong: return Obstacle::TooLong;
  case Outcome::Stopped: return Obstacle::Stopped;
  }
  return Obstacle::None;
}

/// Without atomics, a run that is free of races gives the same result in every order.
bool hasAtomics(const simt::Kernel& kernel) {
  bool found = false;
  walk(kernel.region, [&](const simt::Op& op) { found = found || simt::isAtomic(op.code); });
  return found;
}

bool agrees(const Comparison& comparison) { return !comparison.difference && !comparison.undecided; }

std::string describe(const Difference& difference, std::string_view first, std::string_view second) {
  std::string text = fmt::format("{}[{}] is {} in {} and {} in {}", difference.buffer, difference.index,
                                 difference.sourceValue, first, difference.tileValue, second);
  if (difference.count > 1) text += fmt::format(", and {} more of its elements disagree", difference.count - 1);
  return text;
}

class Checker {
public:
  Checker(const simt::Kernel& kernel, const tile::Program& program, const Launch& launch, const std::stop_token& stop)
      : kernel_(kernel), program_(program), launch_(launch), options_{.stop = stop}, source_(launch), tile_(launch) {}

  CheckResult run() {
    run_ = runThreads(kernel_, source_, options_);
    result_.faults = run_.faults;
    if (readsAbsentLane(run_)) runWithZeros();
    if (run_.finished() || run_.outcome == Outcome::Race) {
      const auto tiles = runTiles(program_, tile_, maxTileSteps, options_.stop);
      if (passes(run_) && agreesInOrder(1)) tiles ? judge() : judge(tiles.error());
      if (tiles && run_.outcome == Outcome::Race && agrees(compare(kernel_.parameters, run_, source_, tile_)))
        result_.detail += "; the conversion gives what the source gave in one order of its threads";
      if (tiles) result_.tile = std::move(tile_);
      result_.source = std::move(source_);
    } else {
      passes(run_);
    }
    if (options_.absentLanesGiveZero) judgeWithZeros();
    if (result_.obstacle != Obstacle::Stopped)
      result_.detail += fmt::format(" ({})", describeLaunch(kernel_.parameters, launch_));
    if (!launch_.caveat.empty()) result_.detail += "; " + launch_.caveat;
    if (result_.verdict == Verdict::Differs)
      result_.diagnostics.push_back({"E500", kernel_.range, "the conversion failed its check: " + result_.detail,
                                     "Do not use this conversion. The faithful form may be right."});
    return std::move(result_);
  }

private:
  /// Much code relies on the zero that a GPU reads from an absent lane, so conversions keep it.
  void runWithZeros() {
    ThreadOptions zeros = options_;
    zeros.absentLanesGiveZero = true;
    Launch source = launch_;
    ThreadRun run = runThreads(kernel_, source, zeros);
    if (!run.finished()) return;
    result_.diagnostics = run_.diagnostics;
    options_ = zeros;
    source_ = std::move(source);
    run_ = std::move(run);
  }

  /// Any other value is one that the source could give too, so a difference is not the conversion's fault.
  void judgeWithZeros() {
    if (result_.verdict == Verdict::Matches) result_.detail += ", with shuffles reading zero from absent lanes";
    if (result_.verdict != Verdict::Differs) return;
    result_.verdict = Verdict::NotChecked;
    notChecked(Obstacle::UndefinedValue, "a shuffle reads a lane that takes no part in it, and " + result_.detail);
  }

  void notChecked(Obstacle obstacle, std::string detail) {
    result_.obstacle = obstacle;
    result_.detail = std::move(detail);
  }

  bool passes(const ThreadRun& run) {
    if (run.finished()) return true;
    result_.diagnostics = run.diagnostics;
    result_.faults = run.faults;
    if (run.outcome == Outcome::Stopped)
      notChecked(Obstacle::Stopped, "stopped");
    else
      notChecked(obstacleOf(run.outcome),
                 (run.outcome == Outcome::Race ? run.diagnostics.front() : run.diagnostics.back()).message);
    return false;
  }

  bool agreesInOrder(uint32_t order) {
    if (!hasAtomics(kernel_)) return true;
    Launch other = launch_;
    ThreadOptions reordered = options_;
    reordered.order = order;
    if (!passes(runThreads(kernel_, other, reordered))) return false;
    const Comparison comparison = compare(kernel_.parameters, run_, source_, other);
    const auto& difference = comparison.difference ? comparison.difference : comparison.undecided;
    if (difference)
      notChecked(Obstacle::ThreadOrder,
                 "the result depends on the order of threads: " + describe(*difference, "one order", "another"));
    return !difference;
  }

  void judge(const TileFailure& failure) {
    switch (failure.kind) {
    case TileFailure::Kind::Rejected:
      return notChecked(Obstacle::Rejected, "the launcher rejects the launch: " + failure.message);
    case TileFailure::Kind::TooLong:
      return notChecked(Obstacle::TooLong, "the conversion takes too long to simulate: " + failure.message);
    case TileFailure::Kind::Stopped: return notChecked(Obstacle::Stopped, "stopped");
    case TileFailure::Kind::Undefined:
      result_.verdict = Verdict::Differs;
      result_.detail = "the conversion does something undefined: " + failure.message;
    }
  }

  void judge() {
    const Comparison comparison = compare(kernel_.parameters, run_, source_, tile_);
    if (comparison.difference) {
      for (uint32_t order = 2; order < ordersBeforeDiffering; ++order)
        if (!agreesInOrder(order)) return;
      result_.verdict = Verdict::Differs;
      result_.difference = comparison.difference;
      result_.detail = describe(*comparison.difference, "the source", "the conversion");
      return;
    }
    if (comparison.undecided)
      return notChecked(Obstacle::Rounding, "rounding alone could decide the result: " +
                                                describe(*comparison.undecided, "the source", "the conversion"));
    const Output output = outputOf(run_, launch_, source_);
    if (source_.printed != tile_.printed) return judgePrinted();
    if (output.changed == 0 && source_.printed.calls > 0) {
      result_.verdict = Verdict::Matches;
      result_.detail = fmt::format("{} calls of printf, whose floats are not compared", source_.printed.calls);
      return;
    }
    if (output.changed == 0) return notChecked(Obstacle::NothingWritten, "the kernel changes no buffer");
    if (output.changed == output.notNumbers) return notChecked(Obstacle::NothingWritten, "the kernel writes only NaN");
    result_.verdict = Verdict::Matches;
    result_.detail = fmt::format("{} {} written", output.written, output.written == 1 ? "element" : "elements");
  }

  void judgePrinted() {
    if (hasAtomics(kernel_))
      return notChecked(Obstacle::ThreadOrder, "what is printed may depend on the order of threads");
    result_.verdict = Verdict::Differs;
    result_.detail = "the source and the conversion print different lines";
  }

  const simt::Kernel& kernel_;
  const tile::Program& program_;
  const Launch& launch_;
  ThreadOptions options_;
  Launch source_;
  Launch tile_;
  ThreadRun run_;
  CheckResult result_;
};

} // namespace

std::string_view verdictName(Verdict verdict) {
  return verdict == Verdict::Matches ? "matches" : verdict == Verdict::Differs ? "differs" : "not checked";
}

CheckResult check(const simt::Kernel& kernel, const tile::Program& program, const Launch& launch,
                  const std::stop_token& stop) {
  return Checker(kernel, program, launch, stop).run();
}

CheckResult check(const simt::Kernel& kernel, const tile::Program& program, const LaunchRequest& request,
                  const std::stop_token& stop) {
  const auto launch = inferLaunch(kernel, request, stop);
  if (launch) return check(kernel, program, *launch, stop);
  const LaunchError& error = launch.error();
  return {.obstacle = error.kind == LaunchError::Kind::BadFile    ? Obstacle::BadLaunchFile
                      : error.kind == LaunchError::Kind::NotFound ? Obstacle::NoLaunch
                                                                  : Obstacle::Stopped,
          .detail = error.message};
}

} // namespace tilescope::sim
