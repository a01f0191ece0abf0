#include "core/sim/inference/asserted_values.h"

#include "core/sim/inference/trial.h"

#include <algorithm>
#include <bit>

namespace tilescope::sim {
namespace {

constexpr int64_t largestValue = 1 << 22;

int64_t sizeIn(const Launch& launch, int parameter) {
  return static_cast<int64_t>(std::clamp<uint64_t>(launch.arguments[parameter].bits, 1, largestValue));
}

} // namespace

std::vector<int64_t> AssertedValues::valuesFor(int parameter, const Launch& launch,
                                               const std::vector<int>& named) const {
  const int64_t present = sizeIn(launch, parameter);
  const std::set<int64_t>& constants = constants_.at(parameter);
  std::set<int64_t> units{volume(launch.block), launch.block[0], warpSize, 16};
  std::set<int64_t> values{1, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(present)))};
  for (const int other : named) {
    if (other == parameter) continue;
    units.insert(sizeIn(launch, other));
    values.insert({sizeIn(launch, other) + 1, sizeIn(launch, other) - 1});
    for (const int third : named)
      if (third != parameter && third != other) values.insert(sizeIn(launch, other) * sizeIn(launch, third));
  }
  for (const int64_t constant : constants) {
    values.insert({constant - 1, constant, constant + 1});
    if (constant > 1) units.insert(constant);
  }
  for (const int64_t unit : units) {
    values.insert({unit, roundUp(present, unit)});
    for (const int64_t constant : constants)
      if (constant > unit) values.insert({roundUp(constant + 1, unit), (constant - 1) / unit * unit});
  }
  // The present value was chosen to fit the grid and the other sizes.
  std::vector<int64_t> nearestFirst(values.begin(), values.end());
  std::erase_if(nearestFirst, [&](int64_t value) {
    return value == present || value > largestValue || (value < 1 && !constants.contains(value));
  });
  std::ranges::sort(nearestFirst, {},
                    [&](int64_t value) { return std::pair(value < present, std::abs(value - present)); });
  return nearestFirst;
}

std::vector<AssertedValues::Change> AssertedValues::changesFor(const simt::Op& trap, const Launch& launch,
                                                               const std::vector<int>& free) {
  const auto condition = conditions_.find(&trap);
  if (condition == conditions_.end()) return {};
  const Influence influence = influences_.of({condition->second});
  std::vector<int> named(influence.scalars.begin(), influence.scalars.end());
  std::erase_if(named, [&](int parameter) { return !isInteger(kernel_.parameters[parameter].type); });
  std::vector<int> open = named;
  std::erase_if(open, [&](int parameter) { return std::ranges::count(free, parameter) == 0; });

  std::vector<Change> changes;
  std::vector<Change> last; // An empty problem passes most asserts, and shows nothing.
  for (const int parameter : open) {
    std::set<int64_t>& constants = constants_[parameter];
    for (const long double threshold : influence.thresholds)
      if (threshold > -largestValue && threshold < largestValue) constants.insert(static_cast<int64_t>(threshold));
    for (const int64_t value : valuesFor(parameter, launch, named))
      (value > 0 ? changes : last).push_back({{parameter, value}});
  }
  // As in `heads % groups == 0 && groups > 2`.
  for (const int first : open)
    for (const int64_t constant : constants_[first])
      for (const int64_t value : {constant, constant + 1})
        for (const int second : open)
          if (second != first && value > 1)
            changes.push_back({{first, value}, {second, roundUp(sizeIn(launch, second), value)}});
  changes.insert(changes.end(), last.begin(), last.end());
  return changes;
}

} // namespace tilescope::sim
