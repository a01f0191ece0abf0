#include "core/check/survey.h"

#include "core/sim/random.h"

#include <algorithm>
#include <cmath>

namespace tilescope::check {
namespace {

using sim::Filling;
using Fit = sim::Sizing::Fit;
using Values = std::vector<uint64_t>;

// All in steps of the source.
constexpr int64_t cheapSteps = 100'000;
constexpr int64_t mostStartSteps = 3'000'000;
constexpr int64_t longSteps = 1'000'000;
constexpr int64_t leastWork = 6'000'000;
constexpr int64_t mostWork = 40'000'000;
/// The work allowed is that of about so many starts.
constexpr int64_t startsAllowed = 40;
constexpr int randomLaunches = 16;

uint64_t largestOf(ScalarType type) { return truncateBits(type, ~uint64_t{0}) >> 1; }

/// The ends of the type, read as signed and as unsigned.
Values extremesOf(ScalarType type) {
  if (isFloat(type) || type == ScalarType::I1) return {};
  return {largestOf(type), largestOf(type) + 1, truncateBits(type, ~uint64_t{0}), 0};
}

Values floatsOf(ScalarType type, std::initializer_list<double> numbers) {
  Values values;
  for (const double number : numbers)
    if (isFloat(type)) values.push_back(encodeFloat(type, number));
  return values;
}

Values numbersOf(ScalarType type, std::initializer_list<int64_t> numbers) {
  Values values;
  for (const int64_t number : numbers)
    if (type != ScalarType::I1)
      values.push_back(isFloat(type) ? encodeFloat(type, static_cast<double>(number)) : truncateBits(type, number));
  return values;
}

Variation withGridAtMost(Variation variation, int64_t blocks) {
  for (int64_t& extent : variation.launch.grid) extent = std::clamp<int64_t>(extent, 1, blocks);
  return variation;
}

} // namespace

Survey::Survey(Session& session, const Varier& varier, double effort) : session_(session), varier_(varier) {
  session_.allow(mostWork / 4, mostStartSteps);
  findStarts();
  const auto work = static_cast<double>(std::clamp(startsAllowed * startWork_, leastWork, mostWork));
  session_.allow(static_cast<int64_t>(effort * work), std::max(longSteps, 4 * startWork_));
}

Variation Survey::fitted(sim::Sizing sizing, const Dim3& grid) const {
  if (sizing.fit == Fit::Ragged) sizing.fit = fit_;
  const Variation variation = varier_.fitted(sizing, grid);
  return filling_ ? varier_.withGuessedContents(variation, *filling_, sizing.plainTrips > 0) : variation;
}

/// One start has fitted sizes, which end inside the grid. The other keeps what the first launch's sizes have to do
/// with each other, which fitting may not know.
void Survey::findStarts() {
  std::vector<std::pair<Attempt, Variation>> found;
  const auto tryStart = [&](const Variation& variation) {
    const Attempt tried = attempt(variation);
    if (tried.isValid) found.emplace_back(tried, variation);
    return tried.isValid;
  };
  const auto isCheap = [&] { return !found.empty() && found.back().first.steps <= cheapSteps; };
  const auto fitsSomehow = [&] {
    for (const Fit fit : {Fit::Ragged, Fit::Aligned, Fit::Exact})
      for (const std::optional<Filling> filling : {std::optional<Filling>(), std::optional(Filling::Tame)}) {
        fit_ = fit;
        filling_ = filling;
        if (!session_.isOver() && tryStart(fitted({.wholeTrips = 0}, {1, 1, 1}))) return true;
      }
    fit_ = Fit::Ragged;
    filling_.reset();
    return false;
  };
  if (fitsSomehow() && isCheap() && tryStart(fitted({.wholeTrips = 1}, {2, 2, 2})))
    found.erase(isCheap() ? found.begin() : found.begin() + 1);
  if (tryStart(withGridAtMost(varier_.first(), 1)) && isCheap() && tryStart(withGridAtMost(varier_.first(), 2)))
    found.erase(found.end() - (isCheap() ? 2 : 1));

  // A costly start is kept only if it runs more of the kernel.
  if (found.size() == 2) {
    if (found[0].first.steps > std::max(found[1].first.steps, cheapSteps)) std::swap(found[0], found[1]);
    if (found[1].first.steps > 2 * cheapSteps && found[1].first.opsRun <= found[0].first.opsRun) found.pop_back();
  }
  for (auto& [tried, variation] : found) {
    startWork_ += tried.work / std::ssize(found);
    starts_.push_back(std::move(variation));
  }
  if (starts_.empty()) starts_.push_back(withGridAtMost(varier_.first(), 1));
}

Variation Survey::nextStart() {
  Variation start = starts_[turn_ % starts_.size()];
  start.seed = ++turn_;
  return start;
}

void Survey::varyEssentials() {
  varySizes();
  varyContents();
  varyLengths();
}

void Survey::varySizes() {
  attempt(fitted({.fit = Fit::Exact, .wholeTrips = 1}, {2, 1, 1}));
  Variation ones = starts_.front();
  for (const int scalar : varier_.scalars()) {
    if (!varier_.isBound(scalar)) continue;
    Variation empty = starts_.front();
    varier_.setScalar(empty, scalar, 0);
    attempt(empty);
    varier_.setScalar(ones, scalar, 1);
  }
  attempt(ones);
  attempt(withGridAtMost(fitted({.wholeTrips = 0}, {3, 2, 2}), 1));
  Variation larger = fitted({.wholeTrips = 0}, {1, 1, 1});
  for (size_t dimension = 0; dimension < 3; ++dimension)
    if (varier_.uses().blockIndex[dimension]) larger.launch.grid[dimension] += dimension == 0 ? 2 : 1;
  attempt(larger);
}

/// A tile may span many blocks or iterations, and the conversion should need several tiles along each axis.
void Survey::varyLengths() {
  const auto attemptLong = [&](const sim::Sizing& sizing, const Dim3& grid) {
    if (session_.isOver()) return false;
    const Variation variation = fitted(sizing, grid);
    return attempt(variation).isValid ||
           attempt(varier_.withGuessedContents(variation, Filling::Varied, sizing.plainTrips > 0)).isValid;
  };
  const bool isAffordable = attemptLong({.wholeTrips = 3, .plainTrips = 5}, {1, 1, 1});
  for (size_t dimension = 0; dimension < 3; ++dimension) {
    Dim3 grid{1, 1, 1};
    grid[dimension] = 19;
    if (!varier_.uses().blockIndex[dimension] || attemptLong({.wholeTrips = 0}, grid)) continue;
    grid[dimension] = 5;
    attemptLong({.wholeTrips = 0}, grid);
  }
  if (isAffordable && !attemptLong({.wholeTrips = 40, .plainTrips = 75}, {1, 1, 1}))
    attemptLong({.wholeTrips = 9, .plainTrips = 19}, {1, 1, 1});
}

template <class Choose>
void Survey::sprinkle(int oneIn, Choose choose) {
  Variation variation = nextStart();
  bool changes = false;
  for (const int input : varier_.inputs()) {
    Values specials = choose(input, varier_.typeOf(input));
    if (specials.empty()) continue;
    variation.arrays[input].specials = std::move(specials);
    variation.arrays[input].oneIn = oneIn;
    changes = true;
  }
  if (changes) attempt(variation);
}

void Survey::varyContents() {
  const auto plain = [&](auto choose) {
    return [&, choose](int input, ScalarType type) { return varier_.steers(input) ? Values{} : choose(type); };
  };
  attempt(varier_.withGuessedContents(nextStart(), Filling::Varied));
  // A maximum that starts from zero, or a lane of padding, shows only where all else is less; and so for a minimum.
  sprinkle(1, plain([](ScalarType type) { return numbersOf(type, {-1, -2, -3, -5, -7}); }));
  sprinkle(1, plain([](ScalarType type) { return numbersOf(type, {1, 2, 3, 5, 7}); }));
  sprinkle(4, plain(extremesOf));
  if (varier_.allowsNonFinite()) {
    sprinkle(40, [](int, ScalarType type) { return floatsOf(type, {NAN}); });
    sprinkle(40, [](int, ScalarType type) { return floatsOf(type, {INFINITY, -INFINITY}); });
  }
  sprinkle(1, plain([](ScalarType type) { return numbersOf(type, {0, 0, 1, -1}); }));
}

Values Survey::valuesFor(int scalar, const Variation& start) const {
  const ScalarType type = varier_.typeOf(scalar);
  const uint64_t bits = start.launch.arguments[scalar].bits;
  if (type == ScalarType::I1) return {bits ^ 1};
  if (isFloat(type) && varier_.allowsNonFinite()) return floatsOf(type, {-decodeFloat(type, bits), 0, INFINITY, NAN});
  if (isFloat(type)) return floatsOf(type, {-decodeFloat(type, bits), 0});
  const auto threads = static_cast<uint64_t>(start.launch.block[0]);
  const uint64_t largest = largestOf(type);
  return {bits + 1, 1, threads, largest, ~uint64_t{0}, 0, 4 * bits + 3, bits - 1, 2, largest + 1, 2 * threads};
}

void Survey::varyEachArgument() {
  const std::vector<int> inputs = varier_.inputs();
  const auto varyArrays = [&](size_t rank) {
    for (const int chosen : inputs)
      sprinkle(4, [&](int input, ScalarType type) {
        const Values extremes = extremesOf(type);
        return input == chosen && rank < extremes.size() ? Values{extremes[rank]} : Values{};
      });
  };
  for (const int pointer : varier_.uses().testedPointers) {
    Variation variation = nextStart();
    variation.launch.arguments[pointer].isNull = !variation.launch.arguments[pointer].isNull;
    attempt(variation);
  }
  // Every argument gets its most telling values before any gets the rest.
  constexpr size_t ranks = 11;
  for (size_t rank = 0; rank < ranks && !session_.isOver(); ++rank) {
    varyArrays(rank);
    for (const int scalar : varier_.scalars()) {
      Variation variation = starts_[rank % starts_.size()];
      const Values values = valuesFor(scalar, variation);
      if (rank >= values.size()) continue;
      varier_.setScalar(variation, scalar, values[rank]);
      attempt(variation);
    }
    if (rank != 2 || !varier_.allowsNonFinite()) continue;
    sprinkle(1, [](int, ScalarType type) { return floatsOf(type, {-INFINITY}); });
    sprinkle(1, [](int, ScalarType type) { return floatsOf(type, {NAN}); });
    sprinkle(2, [](int, ScalarType type) { return floatsOf(type, {-INFINITY}); });
  }
}

void Survey::varyAtRandom() {
  for (int count = 0; count < randomLaunches && !session_.isOver(); ++count) {
    Variation variation = nextStart();
    uint64_t draws = 0;
    const auto below = [&](uint64_t limit) { return sim::randomBits(variation.seed, draws++) % limit; };
    if (below(2) == 0) variation = varier_.withGuessedContents(variation, Filling::Varied);
    for (const int scalar : varier_.scalars()) {
      const Values values = valuesFor(scalar, variation);
      const uint64_t bits = variation.launch.arguments[scalar].bits;
      if (varier_.isBound(scalar) && below(2) == 0)
        varier_.setScalar(variation, scalar, below(bits / 2 * 3 + 4));
      else if (below(3) == 0)
        varier_.setScalar(variation, scalar, values[below(values.size())]);
    }
    for (size_t dimension = 0; dimension < 3; ++dimension)
      if (varier_.uses().blockIndex[dimension] && below(3) == 0)
        variation.launch.grid[dimension] = 1 + static_cast<int64_t>(below(3));
    attempt(variation);
  }
}

} // namespace tilescope::check
