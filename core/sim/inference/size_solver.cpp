#include "core/sim/inference/size_solver.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace tilescope::sim {
namespace {

using Fit = Sizing::Fit;

constexpr int64_t largestSize = 1 << 22;
/// What the other parameters are while one is tried low and high. The two leave the same remainder for the usual
/// divisors, so that a tail such as `n % 4` does not look like a bound.
constexpr int64_t middling = 64;
constexpr int64_t triedLow = 1;
constexpr int64_t triedHigh = 1 + 3 * 5 * 256;
/// A loop whose bound need not pass this for a few iterations steps by about one.
constexpr int64_t plainBound = 4;
constexpr int64_t widestAccess = 16;
/// Unrolled code repeats its guards, and more of them tell nothing new.
constexpr size_t maxGuardsEach = 12;

/// The least number from 1 to `limit` that passes a test which every larger one passes too.
template <class Test>
std::optional<int64_t> leastThat(int64_t limit, Test test) {
  int64_t low = 0;
  int64_t high = 1;
  for (; !test(high); low = high, high = std::min(4 * high, limit))
    if (high == limit) return std::nullopt;
  while (high - low > 1) {
    const int64_t middle = low + (high - low) / 2;
    (test(middle) ? high : low) = middle;
  }
  return high;
}

int64_t roundest(int64_t low, int64_t high) {
  while ((high & (high - 1)) >= low) high &= high - 1;
  return high;
}

int64_t largestOf(const Parameter& parameter) {
  return std::min(largestSize, static_cast<int64_t>(truncateBits(parameter.type, ~uint64_t{0}) >> 1));
}

Dim3 lastOf(const Dim3& shape) { return {shape[0] - 1, shape[1] - 1, shape[2] - 1}; }

/// Enough points to show each index's range and its smallest steps.
std::vector<ProbePoint> samplePoints(const Launch& launch) {
  std::vector<ProbePoint> points{{}, {.iteration = 1}};
  for (int dimension = 0; dimension < 3; ++dimension) {
    if (launch.block[dimension] > 1) points.emplace_back().thread[dimension] = 1;
    if (launch.block[dimension] > warpSize) points.emplace_back().thread[dimension] = warpSize;
    if (launch.grid[dimension] > 1) points.emplace_back().block[dimension] = 1;
  }
  // Blocks may be renumbered, so the last is not always the furthest.
  const Dim3 last = lastOf(launch.grid);
  for (int64_t x = std::max<int64_t>(0, last[0] - 3); x <= last[0]; ++x)
    for (int64_t y = std::max<int64_t>(0, last[1] - 2); y <= last[1]; ++y)
      points.push_back({{x, y, last[2]}, lastOf(launch.block), ProbePoint::lastIteration});
  return points;
}

} // namespace

bool isIntegerScalar(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::Scalar && isInteger(parameter.type) && parameter.type != ScalarType::I1;
}

bool SizeSolver::Guard::isInside(const Probed& probed) const {
  const Probed::Inequality& found = probed.inequalities[inequality];
  return found.isKnown && found.holds() == (indexSide == 0);
}

std::optional<int64_t> SizeSolver::Guard::side(const Probed& probed, bool ofIndex) const {
  const Probed::Inequality& found = probed.inequalities[inequality];
  return found.isKnown ? std::optional(found.sides[ofIndex ? indexSide : 1 - indexSide]) : std::nullopt;
}

SizeSolver::SizeSolver(const simt::Kernel& kernel, Launch launch)
    : kernel_(kernel), probe_(kernel), guardsOf_(kernel.parameters.size()), isCompared_(kernel.parameters.size()) {
  launch.grid = {3, 3, 3};
  std::vector<int> integers;
  for (int parameter = 0; parameter < std::ssize(kernel.parameters); ++parameter)
    if (isIntegerScalar(kernel.parameters[parameter])) integers.push_back(parameter);
  for (const int parameter : integers) set(launch, parameter, middling);
  findGuards(launch);
  for (const int parameter : integers) findBounds(launch, parameter);
}

void SizeSolver::set(Launch& launch, int parameter, int64_t value) const {
  launch.arguments[parameter].bits = std::min(value, largestOf(kernel_.parameters[parameter]));
}

void SizeSolver::findGuards(const Launch& launch) {
  // Blocks far out, since an index may be divided by several parameters.
  constexpr int64_t farBlock = 4099;
  const Probed origin = probe_.at(launch, {});
  const std::array<Probed, 5> moved{
      probe_.at(launch, {.iteration = 1}), probe_.at(launch, {.thread = lastOf(launch.block)}),
      probe_.at(launch, {.block = {farBlock, 0, 0}}), probe_.at(launch, {.block = {0, farBlock, 0}}),
      probe_.at(launch, {.block = {0, 0, farBlock}})};
  for (size_t at = 0; at < origin.inequalities.size(); ++at) {
    const Probed::Inequality& start = origin.inequalities[at];
    std::array<int64_t, 5> growth{};
    std::ranges::transform(moved, growth.begin(), [&](const Probed& probed) {
      const Probed::Inequality& end = probed.inequalities[at];
      return end.isKnown ? (end.sides[0] - end.sides[1]) - (start.sides[0] - start.sides[1]) : 0;
    });
    const auto* const first = std::ranges::find_if(growth, [](int64_t change) { return change != 0; });
    if (start.isKnown && first != growth.end())
      guards_.push_back({at, *first > 0 ? 0U : 1U, {growth[2] != 0, growth[3] != 0, growth[4] != 0}, growth[0] != 0});
  }
}

void SizeSolver::findBounds(Launch& launch, int parameter) {
  const auto probeWith = [&](int64_t value, const ProbePoint& point) {
    set(launch, parameter, value);
    return probe_.at(launch, point);
  };
  const ProbePoint inner{{1, 1, 1}, lastOf(launch.block), 1};
  const std::array<Probed, 4> probed{probeWith(triedLow, {}), probeWith(triedHigh, {}), probeWith(triedLow, inner),
                                     probeWith(triedHigh, inner)};
  set(launch, parameter, middling);

  bool lowersBound = false;
  std::set<std::vector<std::optional<int64_t>>> seen;
  for (const Guard& guard : guards_) {
    std::vector<std::optional<int64_t>> sides;
    for (const Probed& one : probed) sides.insert(sides.end(), {guard.side(one, false), guard.side(one, true)});
    const bool movesIndex = sides[5] != sides[7];
    if (movesIndex || sides[4] != sides[6]) isCompared_[parameter] = true;
    if (!sides[0] || !sides[2]) continue;
    lowersBound = lowersBound || *sides[2] < *sides[0];
    // Where it moves the index as well, as in `i % W < W - 1`, it says nothing of the grid.
    if (*sides[2] > *sides[0] && sides[1] == sides[3] && !(movesIndex && guard.isOfGrid()) &&
        seen.insert(sides).second && seen.size() <= maxGuardsEach)
      guardsOf_[parameter].push_back(guard);
  }
  // Such as a radius or a filter's width, which should stay small.
  if (lowersBound) guardsOf_[parameter].clear();
}

void SizeSolver::fitGrid(Launch& launch, const std::vector<int>& free) {
  std::array<std::optional<int64_t>, 3> needed;
  for (int parameter = 0; parameter < std::ssize(guardsOf_); ++parameter) {
    for (const Guard& guard : guardsOf_[parameter]) {
      if (std::ranges::any_of(free, [&](int other) { return std::ranges::count(guardsOf_[other], guard) > 0; }))
        continue;
      const auto dimension =
          static_cast<size_t>(std::ranges::find(guard.followsBlock, true) - guard.followsBlock.begin());
      if (dimension == 3) continue;
      const auto blocks = leastThat(largestSize, [&](int64_t block) {
        ProbePoint point;
        point.block[dimension] = block;
        return !guard.isInside(probe_.at(launch, point));
      });
      needed[dimension] = std::max(needed[dimension], blocks);
    }
  }
  for (size_t dimension = 0; dimension < 3; ++dimension)
    launch.grid[dimension] = needed[dimension].value_or(launch.grid[dimension]);
}

/// The first point that should be outside the guard.
ProbePoint SizeSolver::edgeOf(const Guard& guard, const Launch& launch, const Sizing& sizing) const {
  ProbePoint point;
  const auto* const block = std::ranges::find(guard.followsBlock, true);
  if (!sizing.isExact()) {
    if (guard.isOfGrid()) point.block = lastOf(launch.grid);
    std::ranges::transform(launch.block, point.thread.begin(),
                           [&](int64_t extent) { return extent * sizing.threadFifths / 5; });
    point.iteration = guard.isOfGrid() ? std::min<int64_t>(sizing.wholeIterations, 1) : sizing.wholeIterations;
  } else if (guard.isOfGrid()) {
    point.block[block - guard.followsBlock.begin()] = launch.grid[block - guard.followsBlock.begin()];
  } else if (guard.followsIteration) {
    point.iteration = std::max<int64_t>(sizing.wholeIterations, 1);
  } else {
    point.thread = launch.block;
  }
  return point;
}

std::optional<int64_t> SizeSolver::solve(Launch& launch, int parameter, const Guard& guard, const Sizing& sizing) {
  const ProbePoint edge = edgeOf(guard, launch, sizing);
  const auto probeWith = [&](int64_t value) {
    set(launch, parameter, value);
    return probe_.at(launch, edge);
  };
  const auto inside = leastThat(largestOf(kernel_.parameters[parameter]),
                                [&](int64_t value) { return guard.isInside(probeWith(value)); });
  if (!inside) return std::nullopt;
  const int64_t largest = std::max<int64_t>(*inside - 1, 1);
  if (!sizing.isExact()) return largest;
  // Several values may give the same bound, as in `(n + 31) / 32`.
  const auto bound = guard.side(probeWith(largest), false);
  const auto least = leastThat(largest, [&](int64_t value) { return guard.side(probeWith(value), false) >= bound; });
  return roundest(least.value_or(largest), largest);
}

void SizeSolver::fitBound(Launch& launch, int parameter, const std::vector<Guard>& guards, const Sizing& sizing,
                          size_t& plainLoops) {
  const auto initial = static_cast<int64_t>(launch.arguments[parameter].bits);
  const bool isOfGrid = std::ranges::any_of(guards, &Guard::isOfGrid);
  std::optional<int64_t> size;
  for (const Guard& guard : guards) {
    if (guard.isOfGrid() != isOfGrid) continue;
    const auto solved = solve(launch, parameter, guard, sizing);
    // The grid must reach past every guard, and every loop must get its iterations.
    if (solved && (!size || (isOfGrid ? *solved < *size : *solved > *size))) size = solved;
  }
  if (!size)
    size = initial;
  else if (!isOfGrid && *size <= plainBound) {
    // Such loops nest, so the later ones are shorter.
    constexpr std::array<int64_t, 4> few{5, 3, 4, 2};
    const size_t ordinal = plainLoops++;
    size = sizing.fit == Fit::Ragged ? std::max(few[ordinal % few.size()], sizing.plainIterations)
                                     : std::max<int64_t>(ordinal == 0 ? 8 : 4, sizing.plainIterations / 8 * 8);
  }
  const auto isTaken = [&](int64_t value) {
    for (int other = 0; other < std::ssize(guardsOf_); ++other)
      if (other != parameter && isBound(other) && launch.arguments[other].bits == static_cast<uint64_t>(value))
        return true;
    return false;
  };
  size = std::min(*size, sizing.largestBound);
  if (sizing.fit == Fit::Binary) size = std::bit_floor(static_cast<uint64_t>(*size));
  if (sizing.fit == Fit::Aligned && *size > 8) *size -= *size % 8;
  if (sizing.fit == Fit::Ragged)
    while (*size > 8 && (*size % 2 == 0 || isTaken(*size))) --*size;
  set(launch, parameter, *size);
}

/// Missing if the parameter is no stride.
std::optional<int64_t> SizeSolver::neededStride(Launch launch, int parameter) {
  const std::vector<ProbePoint> points = samplePoints(launch);
  const auto sample = [&](int64_t value) {
    set(launch, parameter, value);
    std::vector<Probed> all;
    all.reserve(points.size());
    for (const ProbePoint& point : points) all.push_back(probe_.at(launch, point));
    return all;
  };
  const std::vector<Probed> without = sample(0);
  const std::vector<Probed> with = sample(middling);

  int64_t widestRow = 0;
  for (int dimension = 0; dimension < 3; ++dimension)
    widestRow = std::max(widestRow, 8 * launch.grid[dimension] * launch.block[dimension]);
  std::optional<int64_t> stride;
  for (size_t access = 0; access < without.front().globalIndices.size(); ++access) {
    std::set<int64_t> indices;
    std::set<int64_t> shifts;
    for (size_t point = 0; point < points.size(); ++point) {
      const auto base = without[point].globalIndices[access].value;
      const auto shifted = with[point].globalIndices[access].value;
      if (!base || !shifted) continue;
      indices.insert(*base);
      shifts.insert(*shifted - *base);
    }
    if (shifts.size() < 2 || *shifts.begin() < 0) continue;
    const int64_t step = *std::next(shifts.begin()) - *shifts.begin();
    const int64_t needed = ((*indices.rbegin() - *indices.begin() + 1) * middling + step - 1) / step;
    // Rows that are only read may overlap, so an uncertain stride is not worth a large array.
    if (without.front().globalIndices[access].isStore || (!isCompared_[parameter] && needed <= widestRow))
      stride = std::max(stride.value_or(0), needed);
  }
  return stride;
}

/// The shortest first, with the longer ones at zero, since each must step over the rows of those inside it.
void SizeSolver::fitStrides(Launch& launch, const std::map<int, int64_t>& least) {
  std::vector<int> open;
  for (const auto& [parameter, value] : least) set(launch, parameter, value);
  for (const auto& [parameter, value] : least)
    if (neededStride(launch, parameter)) open.push_back(parameter);
  for (const int parameter : open) set(launch, parameter, 0);
  while (!open.empty()) {
    std::pair<int64_t, int> shortest{INT64_MAX, open.front()};
    for (const int parameter : open)
      if (const auto needed = neededStride(launch, parameter)) shortest = std::min(shortest, {*needed, parameter});
    const auto [needed, parameter] = shortest;
    set(launch, parameter, std::max(least.at(parameter), needed == INT64_MAX ? 0 : needed));
    std::erase(open, parameter);
  }
}

void SizeSolver::roundStrides(Launch& launch, const std::vector<int>& free) const {
  // A bound is better left ragged, and a stride must stay at least as large as the bounds.
  for (const int parameter : free)
    if (!isBound(parameter))
      set(launch, parameter,
          (static_cast<int64_t>(launch.arguments[parameter].bits) + widestAccess - 1) / widestAccess * widestAccess);
}

bool SizeSolver::align(Launch& launch, const std::vector<int>& free) {
  const std::vector<ProbePoint> points = samplePoints(launch);
  const auto misalignments = [&] {
    int count = 0;
    for (const ProbePoint& point : points) count += probe_.at(launch, point).misalignments;
    return count;
  };
  if (misalignments() == 0) return true;
  const std::vector<Argument> fitted = launch.arguments;
  roundStrides(launch, free);
  if (misalignments() > 0) {
    launch.arguments = fitted;
    return false;
  }
  for (const int parameter : free) {
    const uint64_t rounded = std::exchange(launch.arguments[parameter].bits, fitted[parameter].bits);
    if (misalignments() > 0) launch.arguments[parameter].bits = rounded;
  }
  return true;
}

void SizeSolver::fitSizes(Launch& launch, std::vector<int> free, const Sizing& sizing) {
  // Of the factors in `i < rows * columns`, the one that bounds least else is fitted to the grid.
  std::ranges::sort(free, {}, [&](int parameter) { return std::pair(guardsOf_[parameter].size(), parameter); });
  std::vector<Guard> claimed;
  std::vector<std::pair<int, std::vector<Guard>>> bounds;
  std::map<int, int64_t> others;
  for (const int parameter : free) {
    if (!isBound(parameter)) others[parameter] = static_cast<int64_t>(launch.arguments[parameter].bits);
    std::vector<Guard> guards = guardsOf_[parameter];
    std::erase_if(guards, [&](const Guard& guard) { return std::ranges::count(claimed, guard) > 0; });
    claimed.insert(claimed.end(), guards.begin(), guards.end());
    if (!guards.empty()) bounds.emplace_back(parameter, std::move(guards));
  }
  // Each may depend on the others, which the second round then has.
  for (size_t round = 0; round < std::min<size_t>(free.size(), 2); ++round) {
    size_t plainLoops = 0;
    for (const auto& [parameter, guards] : bounds) fitBound(launch, parameter, guards, sizing, plainLoops);
    fitStrides(launch, others);
  }
}

} // namespace tilescope::sim
