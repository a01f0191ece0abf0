#include "core/check/survey.h"

#include "core/check/suiting.h"
#include "core/sim/launch/random.h"

#include <algorithm>
#include <cmath>

namespace tilescope::check {
namespace {

using sim::Filling;
using Fit = sim::Sizing::Fit;
using Values = std::vector<uint64_t>;

// All in steps of the source.
constexpr int64_t cheapSteps = 100'000;
constexpr int64_t longSteps = 1'000'000;
constexpr int64_t leastWork = 10'000'000;
constexpr int64_t mostWork = 60'000'000;
/// The work allowed is that of about so many starts.
constexpr int64_t startsAllowed = 60;
/// More than two of the longest tiles.
constexpr int64_t longestSize = 9000;
constexpr int64_t longestGrid = 20;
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
  findStarts();
  work_ =
      static_cast<int64_t>(effort * static_cast<double>(std::clamp(startsAllowed * startWork_, leastWork, mostWork)));
  session_.allow(0, 0);
}

void Survey::allowShare(int percent) {
  session_.allow(std::max<int64_t>(session_.workLeft(), 0) + work_ * percent / 100,
                 std::max(longSteps, 8 * startWork_));
}

Variation Survey::fitted(sim::Sizing sizing, const Dim3& grid) const {
  if (sizing.fit == Fit::Ragged) sizing.fit = fit_;
  sizing.largestBound = largestBound_;
  const Variation variation = varier_.fitted(sizing, grid);
  return filling_ ? varier_.withGuessedContents(variation, *filling_, sizing.plainIterations > 0) : variation;
}

/// The first launch on a block or two, with its sizes halved while that saves much and runs as much of the kernel.
std::optional<Survey::Start> Survey::shrinkFirst() {
  Start start{withGridAtMost(varier_.first(), 1)};
  start.attempt = attempt(start.variation);
  if (!start.attempt.isValid) return std::nullopt;
  if (start.attempt.steps <= cheapSteps) {
    const Variation wider = withGridAtMost(varier_.first(), 2);
    if (const Attempt tried = attempt(wider); tried.isValid && tried.steps <= cheapSteps) start = {wider, tried};
  }
  while (start.attempt.steps > cheapSteps) {
    Variation smaller = start.variation;
    for (const int scalar : varier_.scalars())
      if (const uint64_t size = smaller.launch.arguments[scalar].bits; varier_.isBound(scalar) && size > 8)
        varier_.setScalar(smaller, scalar, size / 2);
    const Attempt tried = attempt(smaller);
    if (!tried.writes || 4 * tried.steps > 3 * start.attempt.steps || tried.opsRun < start.attempt.opsRun) break;
    start = {smaller, tried};
  }
  return start;
}

/// Sizes that end inside the last block. It also learns how sizes are best fitted for this kernel.
std::optional<Survey::Start> Survey::fitStart() {
  for (const Fit fit : {Fit::Ragged, Fit::Aligned, Fit::Exact})
    for (const std::optional<Filling> filling : {std::optional<Filling>(), std::optional(Filling::Tame)}) {
      fit_ = fit;
      filling_ = filling;
      Start start{fitted({.wholeIterations = 0}, {1, 1, 1})};
      start.attempt = attempt(start.variation);
      if (start.attempt.isTooLong && largestBound_ == INT64_MAX) {
        largestBound_ = 16;
        return fitStart();
      }
      if (!start.attempt.isValid) continue;
      if (start.attempt.steps > cheapSteps) return start;
      const Variation wider = fitted({.wholeIterations = 1}, {2, 2, 2});
      const Attempt tried = attempt(wider);
      return tried.isValid && tried.steps <= cheapSteps ? Start{wider, tried} : start;
    }
  fit_ = Fit::Ragged;
  filling_.reset();
  return std::nullopt;
}

/// One start keeps what the first launch's sizes have to do with each other, which fitting may not know.
void Survey::findStarts() {
  session_.allow(mostWork / 2, mostWork / 4);
  std::optional<Start> kept = shrinkFirst();
  const int64_t keptSteps = kept ? kept->attempt.steps : longSteps;
  session_.allow(leastWork, std::clamp(2 * keptSteps, 2 * cheapSteps, 4 * longSteps));
  std::optional<Start> fit = fitStart();

  // A costly start is worth it only if it runs more of the kernel.
  const auto isWorse = [](const Attempt& one, const Attempt& other) {
    return one.steps > std::max(2 * cheapSteps, other.steps) && one.opsRun <= other.opsRun;
  };
  if (kept && fit && isWorse(fit->attempt, kept->attempt)) fit.reset();
  if (kept && fit && isWorse(kept->attempt, fit->attempt)) kept.reset();
  for (const std::optional<Start>& start : {fit, kept}) {
    if (!start) continue;
    starts_.push_back(start->variation);
    startWork_ = std::max(startWork_, start->attempt.work);
  }
  if (starts_.empty()) starts_.push_back(withGridAtMost(varier_.first(), 1));
}

Variation Survey::nextStart() {
  Variation start = starts_[turn_ % starts_.size()];
  start.seed = ++turn_;
  return start;
}

void Survey::varyFirstProgram() {
  session_.allow(mostWork, mostWork / 2);
  reachFirstProgram(session_, varier_, starts_.front());
  session_.allow(0, 0);
}

void Survey::varyEssentials() {
  allowShare(30);
  varySizes();
  varyContents();
  allowShare(35);
  varyLengths();
  allowShare(10);
}

void Survey::varySizes() {
  Variation ones = starts_.front();
  for (const int scalar : varier_.scalars()) {
    if (!varier_.isBound(scalar)) continue;
    Variation empty = starts_.front();
    varier_.setScalar(empty, scalar, 0);
    attempt(empty);
    varier_.setScalar(ones, scalar, 1);
  }
  attempt(ones);
  attempt(fitted({.fit = Fit::Exact, .wholeIterations = 0}, {2, 1, 1}));
  attempt(withGridAtMost(fitted({.wholeIterations = 0}, {3, 2, 2}), 1));
  Variation larger = fitted({.wholeIterations = 0}, {1, 1, 1});
  for (size_t dimension = 0; dimension < 3; ++dimension)
    if (varier_.uses().blockIndex[dimension]) larger.launch.grid[dimension] += dimension == 0 ? 2 : 1;
  attempt(larger);
}

/// Makes one extent longer step by step, as long as the next launch seems to fit the work that is allowed.
template <class Make>
void Survey::stretch(int64_t size, int64_t longest, int64_t work, Make make) {
  const int64_t end = session_.workLeft() - work;
  for (int64_t last = startWork_; size < longest;) {
    const int64_t left = session_.workLeft() - end;
    // The first step is always taken, though work may grow with the square of a size.
    const int64_t factor = left >= 4 * last ? 4 : 2;
    size = std::min(factor * size + (fit_ == Fit::Ragged ? 1 : 0), fit_ == Fit::Ragged ? longest + 1 : INT64_MAX);
    session_.allow(session_.workLeft(), std::max(left, std::min(32 * last, mostWork / 4)));
    const Attempt tried = attempt(make(size));
    last = tried.work;
    if (!tried.isValid || session_.workLeft() - end < 2 * last) return;
  }
}

/// A tile may span many blocks or iterations, and the conversion should need several tiles along each axis.
void Survey::varyLengths() {
  const Variation iterating = fitted({.wholeIterations = 3, .plainIterations = 5}, {1, 1, 1});
  const std::vector<int> inputs = varier_.inputs();
  if (startWork_ <= longSteps && !attempt(iterating).isTooLong &&
      std::ranges::any_of(inputs, [&](int input) { return varier_.steers(input); }))
    attempt(varier_.withGuessedContents(iterating, Filling::Varied, true));

  const Variation& start = starts_.back();
  std::vector<int> bounds = varier_.scalars();
  std::erase_if(bounds, [&](int scalar) { return !varier_.isBound(scalar); });
  std::array<bool, 3> isOpen = varier_.uses().blockIndex;
  int64_t extents = std::ssize(bounds) + 1;
  for (const int bound : bounds) {
    const auto size = static_cast<int64_t>(std::clamp<uint64_t>(start.launch.arguments[bound].bits, 2, longestSize));
    stretch(size, longestSize, session_.workLeft() / extents--, [&](int64_t longer) {
      Variation variation = varier_.withSize(start, bound, longer);
      for (size_t dimension = 0; dimension < 3; ++dimension)
        isOpen[dimension] = isOpen[dimension] && variation.launch.grid[dimension] <= start.launch.grid[dimension];
      return variation;
    });
  }
  extents = std::ranges::count(isOpen, true);
  for (size_t dimension = 0; dimension < 3; ++dimension) {
    if (!isOpen[dimension]) continue;
    stretch(1, longestGrid, session_.workLeft() / extents--, [&](int64_t blocks) {
      Variation variation = withGridAtMost(start, 1);
      variation.launch.grid[dimension] = blocks;
      return variation;
    });
  }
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
  // A maximum that wrongly starts at zero, or includes padding, shows only if all inputs are negative; likewise for a
  // minimum.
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
  allowShare(20);
  const std::vector<int> inputs = varier_.inputs();
  const auto varyArrays = [&](size_t rank) {
    for (const int chosen : inputs)
      sprinkle(4, [&](int input, ScalarType type) {
        const Values extremes =
            isFloat(type) && varier_.allowsNonFinite() ? floatsOf(type, {INFINITY, NAN}) : extremesOf(type);
        return input == chosen && rank < extremes.size() ? Values{extremes[rank]} : Values{};
      });
  };
  for (const int pointer : varier_.uses().testedPointers) {
    Variation variation = nextStart();
    variation.launch.arguments[pointer].isNull = !variation.launch.arguments[pointer].isNull;
    attempt(variation);
  }
  // A lane that is masked or clamped may read the first element, and a filter's first tap is left out at an edge.
  for (const int chosen : inputs)
    if (varier_.allowsNonFinite())
      sprinkle(ArrayData::onlyFirst,
               [&](int input, ScalarType type) { return input == chosen ? floatsOf(type, {NAN}) : Values{}; });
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
  allowShare(5);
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
