#include "core/emit/launch_overlaps.h"

#include "core/tile/ir/in_place.h"
#include "core/tile/ir/queries.h"
#include "core/tile/ir/small_tiles.h"

#include <algorithm>

namespace tilescope::emit {
namespace {

using Remedy = Aliasing::Remedy;

/// Joins a step that differs only in its other arrays, if there is one.
void add(std::vector<OverlapStep>& steps, OverlapStep step) {
  const auto alike = std::ranges::find_if(steps, [&](const OverlapStep& other) {
    return other.copies == step.copies && other.starts == step.starts && other.unless == step.unless &&
           other.arrays.front() == step.arrays.front() && other.inPlace == step.inPlace;
  });
  if (alike == steps.end())
    steps.push_back(std::move(step));
  else
    alike->arrays.push_back(step.arrays.back());
}

std::string startsWith(const Aliasing& pair, Remedy remedy) {
  if (pair.ifSame == remedy) return pair.ifShifted == remedy ? "any" : "same";
  return pair.ifShifted == remedy ? "shifted" : "";
}

void addPair(std::vector<OverlapStep>& steps, const tile::Program& program, size_t first, size_t second,
             Aliasing pair) {
  // Only views tell how much of each array the kernel uses.
  const auto isRow = [&](size_t at) {
    return program.arguments[at].view && program.arguments[at].view->shape.size() == 1;
  };
  if (pair.isElementwise && isRow(first) && isRow(second)) pair.ifShifted = Remedy::Refuse;
  if (const std::string starts = startsWith(pair, Remedy::Refuse); !starts.empty())
    add(steps, {false, starts, {}, {second, first}});
  if (!pair.conditions.empty()) add(steps, {false, "same", pair.conditions, {second, first}});
  std::optional<std::vector<LaunchCondition>> inPlace;
  if (const auto shape = tile::tileWrittenInPlace(program, static_cast<int>(first), static_cast<int>(second));
      shape && pair.ifSame == Remedy::Copy) {
    const auto isLarge = tile::fillsBlock(program, *shape);
    if (!isLarge) inPlace.emplace();
    if (isLarge && !isLarge->high.isConstant()) inPlace = std::vector{*isLarge};
  }
  const auto& view = program.arguments[first].view;
  if (inPlace && inPlace->empty() && view && view == program.arguments[second].view && pair.ifShifted != Remedy::Copy)
    return;
  if (const std::string starts = startsWith(pair, Remedy::Copy); !starts.empty())
    add(steps, {true, pair.ifShifted == Remedy::None ? starts : "any", {}, {first, second}, inPlace});
}

} // namespace

std::vector<OverlapStep> overlapSteps(const tile::Program& program) {
  const std::vector<tile::ParameterUse> uses = tile::parameterUses(program);
  const auto parameterOf = [&](size_t at) {
    return program.arguments[at].kind == tile::Argument::Kind::Array ? program.arguments[at].parameter : -1;
  };
  const auto pairOf = [&](size_t first, size_t second) -> const Aliasing* {
    const auto found = std::ranges::find_if(program.mayCoincide, [&](const Aliasing& pair) {
      return pair.first == parameterOf(first) && pair.second == parameterOf(second);
    });
    return found == program.mayCoincide.end() ? nullptr : &*found;
  };
  std::vector<OverlapStep> steps;
  for (size_t written = 0; written < program.arguments.size(); ++written) {
    if (parameterOf(written) < 0 || !uses[parameterOf(written)].isWritten) continue;
    for (size_t other = 0; other < program.arguments.size(); ++other) {
      if (parameterOf(other) < 0 || other == written) continue;
      if (const Aliasing* pair = pairOf(other, written))
        addPair(steps, program, other, written, *pair);
      else if (!uses[parameterOf(other)].isWritten || (other > written && pairOf(written, other) == nullptr))
        addPair(steps, program, other, written, {});
    }
  }
  // What is only read is copied before an output is.
  const auto stageOf = [&](const OverlapStep& step) {
    return !step.copies ? 0 : uses[parameterOf(step.arrays.front())].isWritten ? 2 : 1;
  };
  std::vector<OverlapStep> ordered;
  for (const int stage : {0, 1, 2})
    std::ranges::copy_if(steps, std::back_inserter(ordered), [&](auto& step) { return stageOf(step) == stage; });
  return ordered;
}

} // namespace tilescope::emit
