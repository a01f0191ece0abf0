#include "core/advisor/semantics/dependences.h"

#include <algorithm>
#include <numeric>

namespace tilescope::advisor {
namespace {

using Kind = Dependence::Kind;
using simt::Op;

constexpr size_t maxListed = 64;

const Op* commonLoop(const Access& first, const Access& second) {
  const auto inner = std::ranges::mismatch(first.loops, second.loops).in1;
  return inner == first.loops.begin() ? nullptr : *(inner - 1);
}

/// How two accesses of one array may meet, the first standing before the second in the kernel, or being it.
struct Meeting {
  bool inOneIteration = false;
  bool firstThenSecond = false; ///< In a later iteration, as is the next.
  bool secondThenFirst = false;
  bool crossesThreads = false;
  bool isChain = false; ///< The elements move with the loop.
};

/// As `a[2 * i]` and `a[2 * i + 1]` never do.
bool canCoincide(const Polynomial& index, int64_t distance, int width) {
  int64_t step = 0;
  for (const auto& [atoms, coefficient] : index.terms())
    if (!atoms.empty()) step = std::gcd(step, coefficient);
  const int64_t rest = step == 0 ? std::abs(distance) : std::abs(distance % step);
  return rest < width || (step != 0 && step - rest < width);
}

/// The iterations after which the second touches what the first did, if their distance is so many of the loop's
/// strides.
std::optional<int64_t> iterationsApart(const Polynomial& distance, const Polynomial& stride) {
  if (patterns::isZero(stride) || patterns::isZero(distance)) return std::nullopt;
  const auto ratio = patterns::ratioOf(distance, stride);
  return ratio ? ratio->asConstant() : std::nullopt;
}

Meeting meetingOf(const Reading& reading, const Access& first, const Access& second) {
  const Polynomial& index = reading.indexing.of(first);
  const Polynomial distance = index - reading.indexing.of(second);
  const Op* loop = commonLoop(first, second);
  const bool inLoop = loop != nullptr;
  if (reading.isIndirect(first) || reading.isIndirect(second)) return {true, inLoop, inLoop, true};
  if (patterns::isZero(distance)) {
    const bool recurs = std::ranges::any_of(
        first.loops, [&](const Op* each) { return second.isIn(each) && !reading.movesWith(first, each); });
    const bool isCommon = !reading.flow.variesByThread(first.op->index()) && first.op != second.op && first.isShared();
    return {true, recurs, recurs, isCommon};
  }
  const int width = std::max(simt::Kernel::accessWidth(*first.op), simt::Kernel::accessWidth(*second.op));
  if (const auto constant = distance.asConstant(); constant && !canCoincide(index, *constant, width)) return {};
  if (const auto iterations =
          inLoop ? iterationsApart(distance, reading.indexing.stridePerIteration(index, loop)) : std::nullopt)
    return {.firstThenSecond = *iterations > 0, .secondThenFirst = *iterations < 0, .isChain = true};
  // Two stores to different places of an output are nearly always to different elements.
  if (first.isGlobal() && !first.isLoad() && !second.isLoad()) return {};
  return {true, inLoop, inLoop, true};
}

std::vector<Dependence> dependencesOf(const Reading& reading, bool onlyChains) {
  std::vector<Dependence> found;
  const auto add = [&](const Access& earlier, const Access& later, bool isCarried, bool crossesThreads) {
    const Kind kind = earlier.isLoad() ? Kind::WriteAfterRead
                      : later.isLoad() ? Kind::ReadAfterWrite
                                       : Kind::WriteAfterWrite;
    if (onlyChains && kind != Kind::ReadAfterWrite) return;
    const Dependence next{kind,
                          reading.kernel.buffers[earlier.op->target].name,
                          rangeOf(*earlier.op),
                          rangeOf(*later.op),
                          isCarried,
                          crossesThreads};
    const auto key = [](const Dependence& each) {
      return std::tie(each.kind, each.array, each.first.line, each.second.line, each.isLoopCarried);
    };
    const auto same = std::ranges::find(found, key(next), key);
    if (same != found.end())
      same->crossesThreads |= crossesThreads;
    else
      found.push_back(next);
  };
  const std::vector<Access>& accesses = reading.flow.accesses();
  for (auto first = accesses.begin(); first != accesses.end(); ++first)
    for (auto second = first; second != accesses.end() && !first->isLocal() && found.size() < maxListed; ++second) {
      if (first->op->target != second->op->target || (first->isLoad() && second->isLoad()) ||
          (simt::isAtomic(first->op->code) && simt::isAtomic(second->op->code)))
        continue;
      reading.flow.spend(4);
      const Meeting meeting = meetingOf(reading, *first, *second);
      if (onlyChains && !meeting.isChain) continue;
      if (meeting.inOneIteration && first != second) add(*first, *second, false, meeting.crossesThreads);
      if (meeting.firstThenSecond && (!meeting.inOneIteration || first == second))
        add(*first, *second, true, meeting.crossesThreads);
      if (meeting.secondThenFirst) add(*second, *first, true, meeting.crossesThreads);
    }
  return found;
}

} // namespace

std::vector<Dependence> findDependences(const Reading& reading) { return dependencesOf(reading, false); }

std::vector<Dependence> findChains(const Reading& reading) { return dependencesOf(reading, true); }

} // namespace tilescope::advisor
