#include "core/convert/general_program.h"

#include "core/analysis/launch_values.h"
#include "core/analysis/valid_launches.h"
#include "core/tile/schedule/schedule.h"

#include <algorithm>

namespace tilescope {
namespace {

using Kind = LaunchExpr::Kind;

/// cuTile's arrays have no negative strides.
std::vector<LaunchCondition> strideConditions(const simt::Kernel& lifted, const tile::Program& program) {
  std::vector<LaunchCondition> conditions;
  for (const tile::Argument& argument : program.arguments)
    for (const LaunchExpr& stride : argument.view ? argument.view->strides : std::vector<LaunchExpr>{})
      if (analysis::isFreeStride(lifted, stride) && !analysis::areAssumed(lifted, {{LaunchExpr::constant(0), stride}}))
        analysis::addConditions(conditions, {{LaunchExpr::constant(0), stride}});
  // The lowering asks the same of the strides of windows.
  for (const LaunchCondition& condition : program.conditions)
    if (condition.low.is(0) && !analysis::areAssumed(lifted, {condition}) &&
        analysis::isFreeStride(lifted, condition.high))
      analysis::addConditions(conditions, {condition});
  return conditions;
}

/// That 32-bit indices reach all of each array, and that cuTile can launch the grid.
std::vector<LaunchCondition> sizeConditions(const tile::Program& program) {
  std::map<int, LaunchExpr> mostBytes;
  for (const tile::Argument& argument : program.arguments) {
    if (argument.kind != tile::Argument::Kind::Array ||
        program.parameters[argument.parameter].kind != Parameter::Kind::Pointer)
      continue;
    const LaunchExpr bytes = LaunchExpr::leaf(Kind::Bytes, argument.parameter);
    LaunchExpr& most = mostBytes.emplace(byteSize(argument.dtype.scalar), bytes).first->second;
    most = LaunchExpr::binary(Kind::Max, most, bytes);
  }
  std::vector<LaunchCondition> conditions;
  conditions.reserve(mostBytes.size() + 1);
  for (const auto& [size, bytes] : mostBytes)
    conditions.push_back(
        {LaunchExpr::binary(Kind::FloorDiv, bytes, LaunchExpr::constant(size)), LaunchExpr::constant(INT32_MAX)});
  const LaunchExpr& blocks = program.grid.front();
  const bool holdsManyElements = blocks.kind == Kind::CeilDiv && blocks.operands[1].isConstant() &&
                                 blocks.operands[1].value > INT32_MAX / tile::maxTileGrid[0];
  const bool isResident = blocks.kind == Kind::Min && blocks.operands[1].kind == Kind::Resident;
  if (!blocks.isConstant() && !holdsManyElements && !isResident)
    conditions.push_back({blocks, LaunchExpr::constant(tile::maxTileGrid[0])});
  return conditions;
}

/// Views reach all of a large array, unless a single axis would have to: one that numbers all the threads of the grid.
bool reachesAllOf(const std::set<int>& buffers, const simt::Kernel& lifted, const tile::Program& program) {
  const auto isGathered = [&](int buffer) {
    return std::ranges::any_of(program.arguments, [&](const tile::Argument& argument) {
      return argument.kind == tile::Argument::Kind::Array && argument.parameter == lifted.buffers[buffer].parameter &&
             !argument.view;
    });
  };
  const auto isUnbounded = [](const simt::Axis& axis) {
    return axis.kind == simt::Axis::Kind::Parallel && axis.extent.kind == Kind::Multiply &&
           tile::followsGrid(axis.extent);
  };
  return buffers.empty() ||
         (std::ranges::none_of(buffers, isGathered) && std::ranges::none_of(lifted.axes, isUnbounded));
}

} // namespace

std::optional<prepare::Scope> scopeOfGeneralProgram(const analysis::WideIndices& wide, const simt::Kernel& prepared,
                                                    const simt::Kernel& lifted,
                                                    const std::vector<LaunchCondition>& premises,
                                                    const tile::Program& fast) {
  if (wide.hasLargeNumbers || !reachesAllOf(wide.buffers, lifted, fast)) return prepare::Scope::AnySizes;
  simt::Kernel assuming = lifted;
  assuming.assumptions = fast.conditions;
  std::erase_if(assuming.assumptions,
                [&](const LaunchCondition& one) { return std::ranges::count(premises, one) > 0; });
  const bool mayBreak = analysis::mayBreakAssumptions(prepared, assuming);
  if (!mayBreak && strideConditions(lifted, fast).empty()) return std::nullopt;
  return !wide.buffers.empty() ? prepare::Scope::AnySizes
         : mayBreak            ? prepare::Scope::AnyArguments
                               : prepare::Scope::UsualLaunches;
}

void deferTo(const tile::Program& general, const simt::Kernel& lifted, tile::Program& fast) {
  std::vector<LaunchCondition> shared;
  for (const LaunchCondition& condition : fast.conditions)
    (std::ranges::count(general.conditions, condition) > 0 ? shared : fast.suits).push_back(condition);
  fast.conditions = std::move(shared);
  analysis::addConditions(fast.suits, strideConditions(lifted, fast));
  if (std::ranges::any_of(general.arguments, &tile::Argument::isWide))
    analysis::addConditions(fast.suits, sizeConditions(fast));
}

} // namespace tilescope
