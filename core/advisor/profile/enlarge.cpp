#include "core/advisor/profile/enlarge.h"

#include "core/advisor/profile/given_sizes.h"
#include "core/sim/inference/trial.h"

#include <algorithm>
#include <bit>

namespace tilescope::advisor {
namespace {

// Numbers of threads, as powers of two.
constexpr int fewestThreads = 14;
constexpr int mostThreads = 24;

constexpr double mostBytes = 512 << 20;
/// Some milliseconds on a large GPU.
constexpr double mostInstructions = 2e9;
constexpr int64_t trialSteps = 30'000'000;

bool leavesSizesOpen(const simt::Kernel& kernel, const sim::LaunchFile& file) {
  return file.grid.empty() && std::ranges::none_of(kernel.parameters, [&](const Parameter& parameter) {
           const auto array = file.arrays.find(parameter.name);
           if (parameter.kind == Parameter::Kind::Scalar)
             return isInteger(parameter.type) && file.scalars.contains(parameter.name);
           return parameter.kind == Parameter::Kind::Pointer && array != file.arrays.end() &&
                  (array->second.count || array->second.bytes || array->second.values);
         });
}

class Enlarger {
public:
  struct Sized {
    sim::LaunchRequest request;
    double load = 0; ///< As a share of the most that is wanted.
    double bytes = 0;
  };

  Enlarger(const simt::Kernel& kernel, const sim::LaunchRequest& request, const std::stop_token& stop,
           int64_t exactSteps)
      : kernel_(kernel), request_(request), stop_(stop), exactSteps_(exactSteps), runner_(kernel, request, stop) {}

  /// Finds round sizes on which a few blocks run well.
  bool choosePlan() {
    if (std::ranges::count(runner_.uses().blockIndex, true) == 0) return false;
    const std::vector<int>& dimensions = request_.hints.equalsBlockDimension;
    for (const int scalar : runner_.freeScalars())
      if (scalar < std::ssize(dimensions) && dimensions[scalar] >= 0 && isInteger(kernel_.parameters[scalar].type))
        plan_.pinned[scalar] = request_.block.at(dimensions[scalar]);
    plan_.grid = {2, 2, 2};
    return std::ranges::any_of(std::array<int64_t, 2>{512, 0}, [&](int64_t iterations) {
      plan_.sizing = {
          .fit = sim::Sizing::Fit::Binary, .wholeIterations = iterations > 0 ? 7 : 0, .plainIterations = iterations};
      const sim::Trial trial = runner_.run(plan_, runner_.draft(plan_), trialSteps, true);
      return trial.run.finished() && !trial.run.misaligned && trial.output.changed > 0;
    });
  }

  std::optional<Sized> withThreads(int power) {
    auto whole = wholeRequest(kernel_, request_, launchOf(power), stop_, exactSteps_);
    if (!whole) return std::nullopt;
    const double load = std::max(whole->arrayBytes / mostBytes, whole->profile.work.instructions / mostInstructions);
    return Sized{std::move(whole->request), load, whole->arrayBytes};
  }

private:
  sim::Launch fitted(int power) {
    plan_.grid = gridOf(power);
    return runner_.draft(plan_).launch;
  }

  /// Fitting has a limit on sizes, so each goes on growing as it does between two small grids.
  sim::Launch launchOf(int power) {
    sim::Launch launch = fitted(fewestThreads);
    const sim::Launch next = fitted(fewestThreads + 2);
    launch.grid = gridOf(power);
    for (const int scalar : runner_.freeScalars()) {
      uint64_t& value = launch.arguments[scalar].bits;
      const uint64_t growth = value > 0 ? std::max<uint64_t>(next.arguments[scalar].bits / value, 1) : 1;
      for (int step = fewestThreads; step < power; step += 2) value *= growth;
    }
    return launch;
  }

  /// The blocks are shared evenly by the dimensions that the kernel reads.
  Dim3 gridOf(int power) const {
    Dim3 grid{1, 1, 1};
    int left = power - std::bit_width(static_cast<uint64_t>(volume(request_.block) - 1));
    for (int dimension = 0; left > 0; dimension = (dimension + 1) % 3) {
      if (!runner_.uses().blockIndex[dimension]) continue;
      grid[dimension] = std::min<int64_t>(2 * grid[dimension], dimension == 0 ? INT32_MAX : 1 << 15);
      --left;
    }
    return grid;
  }

  const simt::Kernel& kernel_;
  const sim::LaunchRequest& request_;
  const std::stop_token& stop_;
  int64_t exactSteps_;
  sim::TrialRunner runner_;
  sim::Plan plan_;
};

} // namespace

std::vector<sim::LaunchRequest> enlargedRequests(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                                 size_t count, const std::stop_token& stop, int64_t exactSteps) {
  std::vector<sim::LaunchRequest> requests;
  if (!leavesSizesOpen(kernel, request.file)) return requests;
  Enlarger enlarger(kernel, request, stop, exactSteps);
  const auto smallest = enlarger.choosePlan() ? enlarger.withThreads(fewestThreads) : std::nullopt;
  if (!smallest) return requests;
  int power = mostThreads;
  while (power > fewestThreads && smallest->load * (1 << (power - fewestThreads)) > 1) power -= 2;
  for (; power >= fewestThreads && requests.size() < count; power -= 2)
    if (auto sized = power == fewestThreads ? smallest : enlarger.withThreads(power);
        // Arrays that do not grow with the grid leave most threads idle.
        sized && sized->load <= 2 && (power == fewestThreads || sized->bytes > 1.5 * smallest->bytes))
      requests.push_back(std::move(sized->request));
  return requests;
}

} // namespace tilescope::advisor
