#include "core/tile/lower/while_loops.h"

#include "core/analysis/axes.h"
#include "core/base/control_views.h"
#include "core/tile/lower/ops.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

constexpr int64_t iterationsBetweenTests = 4;
constexpr size_t mostOpsOfAShortIteration = 40;

/// Testing whether any lane is live takes longer than a short iteration, so several iterations run between two tests.
bool testsRarely(const Source& source, const simt::Op& loop) {
  const std::vector<simt::Op>& ops = loop.regions.front().ops;
  return !source.schedule.mirrorsBlock && ops.size() <= mostOpsOfAShortIteration &&
         std::ranges::none_of(ops, [&](const simt::Op& op) {
           return !op.regions.empty() || simt::isAtomic(op.code) || simt::crossesLanes(op.code) ||
                  source.usesOrderedMemory(op);
         });
}

} // namespace

/// In a divergent loop `live` is carried too, and each result keeps the value that its lane left with.
void lowerWhile(Context& context, const simt::Op& op) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  Values& values = context.values;
  const LoopView original(op);
  const std::span variables = original.carried();
  const simt::AxisSet axes = analysis::controlAxes(op, source.axes) & source.tiled;
  const bool diverges = axes != 0;
  const Lanes entering =
      lanes.any(lanes.both(context.mask(), context.positions.inside(axes | context.mask().axes)), axes);

  // The state is the loop's variables, the results that are not among them, and `live`.
  Builder::CountedLoop state;
  const auto carry = [&](ValueId initial, const std::string& name) {
    state.initial.push_back(initial);
    state.names.push_back(name);
  };
  for (size_t at = 0; at < variables.size(); ++at)
    carry(values.fit(values.get(original.initial()[at]), variables[at]), source.nameOf(variables[at]));
  std::vector<size_t> kept;
  for (size_t at = 0; diverges && at < op.results.size(); ++at) {
    const simt::ValueId result = op.results[at];
    if (std::ranges::count(variables, original.leaving()[at]) > 0) continue;
    kept.push_back(at);
    carry(values.fit({builder.constant({source.kernel.typeOf(result)}, 0)}, result), source.nameOf(result));
  }
  if (diverges) carry(lanes.spread(entering, axes).id, "live");

  const auto liveIn = [&](const std::vector<ValueId>& now) {
    return diverges ? Lanes{now.back(), axes} : lanes.always();
  };
  const auto under = [&](Lanes live, std::span<const simt::Op> ops) {
    context.controlMask.under(diverges && (context.mask().axes & ~axes) == 0 ? live : lanes.both(context.mask(), live),
                              [&] { lowerOps(context, ops); });
  };
  const auto enter = [&](const std::vector<ValueId>& now) {
    for (size_t at = 0; at < variables.size(); ++at)
      values.set(variables[at], {now[at], source.tiledAxesOf(variables[at])});
  };
  const auto resultOf = [&](size_t at) { return values.fit(values.get(original.leaving()[at]), op.results[at]); };
  const auto runHeader = [&](std::vector<ValueId>& now) {
    const Lanes live = liveIn(now);
    enter(now);
    under(live, original.beforeExit());
    for (size_t at = 0; at < kept.size(); ++at) {
      const simt::AxisSet along = source.tiledAxesOf(op.results[kept[at]]);
      ValueId& held = now[variables.size() + at];
      held = lanes.apply(Opcode::Where, {live, {resultOf(kept[at]), along}, {held, along}}).id;
    }
    const Lanes goesOn = lanes.both(diverges ? live : entering, values.get(original.condition()));
    if (diverges) now.back() = builder.suggestName(goesOn.id, "live");
    return goesOn;
  };
  const auto runRest = [&](std::vector<ValueId>& now) {
    under(liveIn(now), original.afterExit());
    for (size_t at = 0; at < variables.size(); ++at) {
      const simt::ValueId variable = variables[at];
      const Lanes value{values.fit(values.get(original.next()[at]), variable), source.tiledAxesOf(variable)};
      const bool isResult = std::ranges::count(original.leaving(), variable) > 0;
      now[at] = isResult ? lanes.apply(Opcode::Where, {liveIn(now), value, values.get(variable)}).id : value.id;
    }
  };

  Op loop{.code = Opcode::While, .operands = state.initial, .regions = {{}}};
  Region& region = loop.regions.front();
  for (size_t at = 0; at < state.initial.size(); ++at)
    region.arguments.push_back(builder.addValue(builder.typeOf(state.initial[at]), state.names[at]));
  const auto leaveUnless = [&](Lanes goesOn, const std::vector<ValueId>& now) {
    std::vector<ValueId> leaving{lanes.any(goesOn).id};
    for (size_t at = 0; at < op.results.size(); ++at) {
      const auto held = std::ranges::find(kept, at);
      leaving.push_back(held != kept.end() ? now[variables.size() + (held - kept.begin())] : resultOf(at));
      loop.results.push_back(builder.addValue(builder.typeOf(leaving.back())));
    }
    builder.append({.code = Opcode::ExitUnless, .operands = std::move(leaving)});
  };
  builder.within(region, [&] {
    std::vector<ValueId> now = region.arguments;
    if (!diverges || !testsRarely(source, op)) {
      const Lanes goesOn = runHeader(now);
      leaveUnless(goesOn, now);
      runRest(now);
      return builder.yield(std::move(now));
    }
    enter(now);
    leaveUnless(liveIn(now), now);
    const Builder::CountedLoop several{
        builder.int32(0), builder.int32(iterationsBetweenTests), builder.int32(1), "_", now, state.names};
    builder.yield(builder.countedLoop(several, [&](ValueId, std::vector<ValueId> current) {
      runHeader(current);
      runRest(current);
      return current;
    }));
  });
  values.setResults(op, loop.results);
  builder.append(std::move(loop));
}

} // namespace tilescope::tile
