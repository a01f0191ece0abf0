#include "core/mapping/small_launch.h"

#include "core/sim/inference/trial.h"
#include "core/sim/launch/size_expression.h"

#include <algorithm>
#include <cmath>

namespace tilescope::mapping {
namespace {

constexpr int64_t trialSteps = 16'000'000;
constexpr int64_t searchEffort = 40'000'000;
/// So many elements fill a picture, and can still be told apart.
constexpr double bestElements = 3000;
constexpr double mostElementsOfOwn = 40'000;
constexpr double mostPaddingOfOwn = 0.35;

double elementsOf(const simt::Kernel& kernel, const sim::Launch& launch) {
  double elements = 0;
  for (size_t number = 0; number < kernel.parameters.size(); ++number)
    elements += static_cast<double>(launch.arguments[number].memory.size()) / byteSize(kernel.parameters[number].type);
  return std::max(elements, 1.0);
}

bool isDrawable(const TracedLaunch& traced) {
  if (volume(traced.launch.grid) < 2) return false;
  if (!traced.tiles) return true;
  return traced.tiles->failure.empty() &&
         traced.tiles->paddingShare() <= (traced.tiles->blocks.size() > 1 ? mostPaddingOfOwn : 0);
}

/// Many sizes follow from one another, as a filter's do, in ways that only their author or the host code knows.
bool hasManySizes(const simt::Kernel& kernel) {
  constexpr int mostIndependentSizes = 4;
  return std::ranges::count_if(kernel.parameters, sim::isIntegerScalar) > mostIndependentSizes;
}

/// How far the launch is from making a good picture. Each doubling of the arrays past their best size counts 1.
double flawsOf(const simt::Kernel& kernel, const TracedLaunch& traced) {
  const auto lackOf = [](int64_t blocks) { return blocks < 2 ? 2.5 : blocks < 4 ? 0.6 : 0; };
  const double doublings = std::log2(elementsOf(kernel, traced.launch) / bestElements);
  const double guesswork = !traced.isOwn && hasManySizes(kernel) ? 3 : 0;
  const double flaws =
      guesswork + std::max(doublings, -doublings / 2) + lackOf(volume(traced.launch.grid)) + 5 * traced.idleShare;
  if (!traced.tiles) return flaws;
  constexpr double withoutTiles = 100;
  if (!traced.tiles->failure.empty()) return flaws + withoutTiles;
  return flaws + lackOf(std::ssize(traced.tiles->blocks)) + 4 * traced.tiles->paddingShare();
}

/// Indices and offsets that the user wrote down suit only the sizes that came with them.
bool hasGivenContents(const sim::LaunchFile& file) {
  return std::ranges::any_of(
      file.arrays, [](const auto& named) { return named.second.bytes || named.second.values || named.second.rule; });
}

/// How many elements lie before the last one that is written, in all arrays.
int64_t writtenSpanOf(const sim::Trial& trial) {
  int64_t span = 0;
  for (const sim::Footprint& footprint : trial.run.footprints) span += std::ssize(footprint.pieces);
  return span;
}

bool leavesGaps(const sim::Trial& trial) { return 2 * writtenSpanOf(trial) > 3 * trial.output.written; }

/// A stride that nothing bounds may be guessed so short that rows overlap, or so long that they are mostly empty.
void fitStride(sim::TrialRunner& runner, sim::Trial& trial) {
  constexpr uint64_t longestStride = 512;
  if (trial.run.finished() ? !leavesGaps(trial) : trial.run.outcome != sim::ThreadRun::Outcome::Race) return;
  for (const int scalar : runner.freeScalars()) {
    if (runner.isBound(scalar) || trial.plan.pinned.contains(scalar)) continue;
    for (uint64_t stride = 8; stride <= longestStride && runner.effort() <= searchEffort; stride *= 2) {
      sim::Plan plan = trial.plan;
      plan.pinned[scalar] = stride;
      sim::Trial fitted = runner.run(plan, runner.draft(plan), trialSteps, true);
      if (!fitted.run.finished() || fitted.run.misaligned || fitted.output.written < trial.output.written) continue;
      if (leavesGaps(fitted)) break;
      trial = std::move(fitted);
      return;
    }
  }
}

class Search {
public:
  Search(const simt::Kernel& kernel, const tile::Program* program, const std::stop_token& stop)
      : kernel_(kernel), program_(program), stop_(stop) {}

  const TracedLaunch* best() const { return best_ ? &*best_ : nullptr; }
  std::optional<TracedLaunch> result() && { return std::move(best_); }

  void consider(sim::Launch launch, bool isOwn) {
    sim::Launch changed = launch;
    consider(std::move(launch), isOwn,
             sim::runThreads(kernel_, changed, {.maxSteps = trialSteps, .stop = stop_, .findsRaces = false}));
  }

  void consider(sim::Launch launch, bool isOwn, const sim::ThreadRun& run) {
    TracedLaunch traced{std::move(launch), std::nullopt, isOwn, 1 - 1.0 * run.opsRun / std::max(run.ops, 1)};
    if (program_ != nullptr) traced.tiles = traceTiles(*program_, traced.launch, stop_);
    if (!best_ || flawsOf(kernel_, traced) < flawsOf(kernel_, *best_)) best_ = std::move(traced);
  }

  /// Tries round sizes on growing grids. Arguments that are neither bounds nor strides stay as they are in `own`.
  void tryRoundSizes(sim::LaunchRequest request, const sim::Launch* own) {
    sim::LaunchFile open{.block = request.file.block, .seed = request.file.seed};
    for (const auto& [name, array] : request.file.arrays)
      if (array.isNull) open.arrays[name].isNull = true;
    request.file = std::move(open);
    sim::TrialRunner runner(kernel_, request, stop_);
    sim::Plan plan;
    for (const int scalar : runner.freeScalars()) {
      const std::vector<int>& dimensions = request.hints.equalsBlockDimension;
      const bool isSize = runner.isBound(scalar) || runner.uses().parameters[scalar].any(sim::Use::Address);
      const bool isBlockSize = scalar < std::ssize(dimensions) && dimensions[scalar] >= 0;
      if (own != nullptr && (!isSize || isBlockSize)) plan.pinned[scalar] = own->arguments[scalar].bits;
    }
    for (int number = 0; own != nullptr && number < std::ssize(own->arguments); ++number)
      if (own->arguments[number].isNull) plan.nulls.insert(number);
    for (const auto& [whole, plain] : {std::pair<int64_t, int64_t>{2, 32}, {4, 64}, {1, 8}}) {
      plan.sizing = {.fit = sim::Sizing::Fit::Exact, .wholeIterations = whole, .plainIterations = plain};
      tryGrids(runner, plan);
    }
    for (const int64_t largest : {64, 8})
      if (own != nullptr && elementsOf(kernel_, best_->launch) > mostElementsOfOwn)
        tryShorter(runner, request, *own, largest);
  }

private:
  /// Cuts the bounds of a launch short, and infers the strides anew. Threads may then be idle, but arrays can be seen.
  void tryShorter(const sim::TrialRunner& runner, sim::LaunchRequest request, const sim::Launch& own, int64_t largest) {
    constexpr int64_t mostBlocks = 4;
    for (const int scalar : runner.freeScalars())
      if (runner.isBound(scalar))
        request.file.scalars[kernel_.parameters[scalar].name] =
            std::min(static_cast<int64_t>(own.arguments[scalar].bits), largest);
    for (const int64_t blocks : own.grid) request.file.grid.push_back(std::to_string(std::min(blocks, mostBlocks)));
    if (auto launch = sim::inferLaunch(kernel_, request, stop_)) {
      sim::Launch changed = *launch;
      const sim::ThreadRun run = sim::runThreads(kernel_, changed, {.maxSteps = trialSteps, .stop = stop_});
      if (run.finished()) consider(std::move(*launch), false, run);
    }
  }

  /// Doubles the grid along each dimension that the kernel reads, in turn, until the arrays are too large.
  void tryGrids(sim::TrialRunner& runner, sim::Plan plan) {
    constexpr int mostDoublings = 7;
    const std::array<bool, 3>& isRead = runner.uses().blockIndex;
    for (int doublings = 0, axis = 2; doublings < mostDoublings; ++doublings) {
      if (stop_.stop_requested() || runner.effort() > searchEffort) return;
      if (std::ranges::count(isRead, true) > 0) {
        do axis = (axis + 1) % 3;
        while (!isRead[axis]);
        plan.grid[axis] *= 2;
      }
      sim::Trial trial = runner.run(plan, runner.draft(plan), trialSteps, true);
      if (trial.run.outcome == sim::ThreadRun::Outcome::TooLong) return;
      fitStride(runner, trial);
      if (!trial.run.finished() || trial.run.misaligned || trial.output.changed == 0) continue;
      sim::Launch launch = runner.finish(trial);
      const bool isLarge = elementsOf(kernel_, launch) > 5 * bestElements;
      consider(std::move(launch), false, trial.run);
      if (isLarge || std::ranges::count(isRead, true) == 0) return;
    }
  }

  const simt::Kernel& kernel_;
  const tile::Program* program_;
  const std::stop_token& stop_;
  std::optional<TracedLaunch> best_;
};

} // namespace

std::optional<TracedLaunch> smallLaunch(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                        const sim::Launch* own, const tile::Program* program,
                                        const std::stop_token& stop) {
  Search search(kernel, program, stop);
  if (own != nullptr) {
    search.consider(*own, true);
    const bool isGiven = !request.file.grid.empty() || !request.file.scalars.empty();
    const bool isSmall = elementsOf(kernel, *own) <= mostElementsOfOwn;
    if ((isSmall && (hasManySizes(kernel) || (isGiven && isDrawable(*search.best())))) ||
        hasGivenContents(request.file))
      return std::move(search).result();
  }
  search.tryRoundSizes(request, own);
  if (search.best() == nullptr)
    if (auto inferred = sim::inferLaunch(kernel, {.block = request.block, .hints = request.hints}, stop))
      search.consider(std::move(*inferred), false);
  return std::move(search).result();
}

} // namespace tilescope::mapping
