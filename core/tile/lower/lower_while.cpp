#include "core/analysis/axes.h"
#include "core/base/walk.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

constexpr int64_t iterationsOfARound = 4;
constexpr size_t largestRoundTrip = 40;

} // namespace

/// Asking whether any lane is live takes longer than a short iteration, so several run between two questions.
bool Lowering::runsInRounds(const simt::Op& loop) {
  const std::vector<simt::Op>& ops = loop.regions.front().ops;
  return !schedule_.mirrorsBlock && ops.size() <= largestRoundTrip &&
         std::ranges::none_of(ops, [&](const simt::Op& op) {
           return !op.regions.empty() || simt::isAtomic(op.code) || simt::crossesLanes(op.code) ||
                  usesOrderedMemory(op);
         });
}

/// In a divergent loop `live` is carried too, and each result keeps the value that its lane left with.
void Lowering::lowerWhile(const simt::Op& op) {
  const simt::Region& body = op.regions.front();
  const simt::Op& exit = simt::exitOf(op);
  const std::span<const simt::Op> header(body.ops.data(), &exit);
  const simt::AxisSet axes = analysis::controlAxes(op, axes_) & lanes_.tiled();
  const bool diverges = axes != 0;
  const Lanes entering = lanes_.any(lanes_.both(mask_, inside(axes | mask_.axes)), axes);

  // The state is the loop's variables, the results that are not among them, and `live`.
  Builder::CountedLoop state;
  const auto carry = [&](ValueId initial, const std::string& name) {
    state.initial.push_back(initial);
    state.names.push_back(name);
  };
  for (size_t at = 0; at < body.arguments.size(); ++at)
    carry(fit(get(op.operands[at]), body.arguments[at]), nameOf(body.arguments[at]));
  std::vector<size_t> kept;
  for (size_t at = 0; diverges && at < op.results.size(); ++at) {
    const simt::ValueId result = op.results[at];
    if (std::ranges::count(body.arguments, exit.operands[at + 1]) > 0) continue;
    kept.push_back(at);
    carry(fit({builder_.constant({kernel_.typeOf(result)}, 0)}, result), nameOf(result));
  }
  if (diverges) carry(lanes_.spread(entering, axes).id, "live");

  const auto liveIn = [&](const std::vector<ValueId>& now) {
    return diverges ? Lanes{now.back(), axes} : lanes_.always();
  };
  const auto under = [&](Lanes live, std::span<const simt::Op> ops) {
    underMask(diverges && (mask_.axes & ~axes) == 0 ? live : lanes_.both(mask_, live), [&] { lowerOps(ops); });
  };
  const auto enter = [&](const std::vector<ValueId>& now) {
    for (size_t at = 0; at < body.arguments.size(); ++at)
      set(body.arguments[at], {now[at], tiledAxesOf(body.arguments[at])});
  };
  const auto resultOf = [&](size_t at) { return fit(get(exit.operands[at + 1]), op.results[at]); };
  const auto runHeader = [&](std::vector<ValueId>& now) {
    const Lanes live = liveIn(now);
    enter(now);
    under(live, header);
    for (size_t at = 0; at < kept.size(); ++at) {
      const simt::AxisSet along = tiledAxesOf(op.results[kept[at]]);
      ValueId& held = now[body.arguments.size() + at];
      held = lanes_.apply(Opcode::Where, {live, {resultOf(kept[at]), along}, {held, along}}).id;
    }
    const Lanes goesOn = lanes_.both(diverges ? live : entering, get(exit.operands[0]));
    if (diverges) now.back() = builder_.suggestName(goesOn.id, "live");
    return goesOn;
  };
  const auto runRest = [&](std::vector<ValueId>& now) {
    under(liveIn(now), std::span(body.ops).subspan(header.size() + 1));
    for (size_t at = 0; at < body.arguments.size(); ++at) {
      const simt::ValueId variable = body.arguments[at];
      const Lanes value{fit(get(body.ops.back().operands[at]), variable), tiledAxesOf(variable)};
      const bool isResult = std::count(exit.operands.begin() + 1, exit.operands.end(), variable) > 0;
      now[at] = isResult ? lanes_.apply(Opcode::Where, {liveIn(now), value, get(variable)}).id : value.id;
    }
  };

  Op loop{.code = Opcode::While, .operands = state.initial, .regions = {{}}};
  Region& region = loop.regions.front();
  for (size_t at = 0; at < state.initial.size(); ++at)
    region.arguments.push_back(builder_.addValue(builder_.typeOf(state.initial[at]), state.names[at]));
  const auto leaveUnless = [&](Lanes goesOn, const std::vector<ValueId>& now) {
    std::vector<ValueId> leaving{lanes_.any(goesOn).id};
    for (size_t at = 0; at < op.results.size(); ++at) {
      const auto held = std::ranges::find(kept, at);
      leaving.push_back(held != kept.end() ? now[body.arguments.size() + (held - kept.begin())] : resultOf(at));
      loop.results.push_back(builder_.addValue(builder_.typeOf(leaving.back())));
    }
    builder_.append({.code = Opcode::ExitUnless, .operands = std::move(leaving)});
  };
  builder_.within(region, [&] {
    std::vector<ValueId> now = region.arguments;
    if (!diverges || !runsInRounds(op)) {
      const Lanes goesOn = runHeader(now);
      leaveUnless(goesOn, now);
      runRest(now);
      return builder_.yield(std::move(now));
    }
    enter(now);
    leaveUnless(liveIn(now), now);
    const Builder::CountedLoop round{builder_.int32(0), builder_.int32(iterationsOfARound), builder_.int32(1), "_", now,
                                     state.names};
    builder_.yield(builder_.countedLoop(round, [&](ValueId, std::vector<ValueId> current) {
      runHeader(current);
      runRest(current);
      return current;
    }));
  });
  setResults(op, loop.results);
  builder_.append(std::move(loop));
}

} // namespace tilescope::tile
