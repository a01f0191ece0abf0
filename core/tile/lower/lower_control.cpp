#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/base/walk.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>
#include <utility>

namespace tilescope::tile {

void Lowering::underMask(Lanes mask, const std::function<void()>& lower) {
  const Lanes outer = std::exchange(mask_, mask);
  const bool hadLiveLane = std::exchange(hasLiveLane_, false);
  const Origins origins = builder_.origins;
  lower();
  hasLiveLane_ = hadLiveLane;
  builder_.origins = origins;
  mask_ = outer;
}

ValueId Lowering::fit(Lanes value, simt::ValueId variable) {
  value.id = builder_.convert(value.id, dtypeOf(kernel_.values[variable]));
  return lanes_.spread(value, axes_[variable]).id;
}

void Lowering::setResults(const simt::Op& op, const std::vector<ValueId>& results) {
  for (size_t at = 0; at < op.results.size(); ++at) set(op.results[at], {results[at], tiledAxesOf(op.results[at])});
}

void Lowering::lowerMaskedIf(const simt::Op& op) {
  const Lanes condition = get(op.operands[0]);
  for (size_t branch = 0; branch < 2; ++branch) {
    const Lanes mask = lanes_.both(mask_, branch == 0 ? condition : lanes_.apply(Opcode::Not, {condition}));
    underMask(mask, [&] { lowerOps(op.regions[branch].ops); });
  }
  for (size_t at = 0; at < op.results.size(); ++at) {
    Lanes chosen = get(op.regions[0].ops.back().operands[at]);
    Lanes otherwise = get(op.regions[1].ops.back().operands[at]);
    const DType dtype = builder_.dtypeOf((builder_.constantBits(chosen.id) ? otherwise : chosen).id);
    chosen.id = builder_.convert(chosen.id, dtype);
    otherwise.id = builder_.convert(otherwise.id, dtype);
    set(op.results[at], lanes_.apply(Opcode::Where, {condition, chosen, otherwise}));
  }
}

void Lowering::lowerScalarIf(const simt::Op& op) {
  Op branches{.code = Opcode::If, .operands = {get(op.operands[0]).id}, .regions = {{}, {}}};
  for (size_t branch = 0; branch < 2; ++branch)
    builder_.within(branches.regions[branch], [&] {
      lowerOps(op.regions[branch].ops);
      std::vector<ValueId> yielded(op.results.size());
      for (size_t at = 0; at < yielded.size(); ++at)
        yielded[at] = fit(get(op.regions[branch].ops.back().operands[at]), op.results[at]);
      builder_.yield(std::move(yielded));
    });
  for (const ValueId yielded : branches.regions[0].ops.back().operands)
    branches.results.push_back(builder_.addValue(builder_.typeOf(yielded)));
  setResults(op, branches.results);
  builder_.append(std::move(branches));
}

Builder::CountedLoop Lowering::carriedBy(const simt::Op& loop) {
  const std::vector<simt::ValueId>& arguments = loop.regions.front().arguments;
  Builder::CountedLoop lowered{.counterName = nameOf(arguments.front())};
  for (size_t at = 1; at < arguments.size(); ++at) {
    lowered.initial.push_back(fit(get(loop.operands[at + 2]), arguments[at]));
    lowered.names.push_back(nameOf(arguments[at]));
  }
  lowered.asWhile = anyWithin(loop, [&](const simt::Op& op) { return usesOrderedMemory(op); });
  return lowered;
}

std::vector<ValueId> Lowering::lowerIteration(const simt::Op& loop, Lanes counter, const std::vector<ValueId>& carried,
                                              Lanes live) {
  const simt::Region& body = loop.regions.front();
  set(body.arguments.front(), counter);
  for (size_t at = 0; at < carried.size(); ++at)
    set(body.arguments[at + 1], {carried[at], tiledAxesOf(body.arguments[at + 1])});
  // `live` already lies within the mask, unless it is coarser.
  const bool coversMask = !lanes_.isAlways(live) && (mask_.axes & ~live.axes) == 0;
  underMask(coversMask ? live : lanes_.both(mask_, live), [&] {
    // A masked loop ends with its longest lane.
    hasLiveLane_ = coversMask;
    lowerOps(body.ops);
  });
  std::vector<ValueId> next;
  for (size_t at = 0; at < carried.size(); ++at) {
    const simt::ValueId variable = body.arguments[at + 1];
    const Lanes value{fit(get(body.ops.back().operands[at]), variable), tiledAxesOf(variable)};
    next.push_back(lanes_.apply(Opcode::Where, {live, value, get(variable)}).id);
  }
  return next;
}

/// The step may be anything in a loop that no lane enters, but `range` and `cdiv` need it positive.
ValueId Lowering::positiveStep(const simt::Op& loop) {
  const DType dtype{kernel_.typeOf(loop.operands[2])};
  const ValueId step = builder_.convert(get(loop.operands[2]).id, dtype);
  const bool isPositive = facts_.range(loop.operands[2]).low > 0 && get(loop.operands[2]).axes == 0;
  return isPositive ? step : builder_.apply(Opcode::Max, {step, builder_.constant(dtype, 1)});
}

void Lowering::lowerScalarFor(const simt::Op& op) {
  const DType dtype{kernel_.typeOf(op.operands[0])};
  Builder::CountedLoop loop = carriedBy(op);
  loop.start = builder_.convert(get(op.operands[0]).id, dtype);
  loop.end = builder_.convert(get(op.operands[1]).id, dtype);
  loop.step = positiveStep(op);
  // Bounds that no live lane computed may be wild, unless they are the same throughout the launch.
  const auto isTame = [&](simt::ValueId bound) { return analysis::launchValueOf(kernel_, facts_, bound).has_value(); };
  if (!lanes_.isAlways(mask_) && !(isTame(op.operands[0]) && isTame(op.operands[1]))) {
    const Lanes anyLive = lanes_.any(lanes_.both(mask_, inside(mask_.axes)));
    loop.end = builder_.apply(Opcode::Where, {anyLive.id, loop.end, loop.start});
  }
  setResults(op, builder_.countedLoop(loop, [&](ValueId counter, const std::vector<ValueId>& carried) {
    return lowerIteration(op, {counter}, carried, lanes_.always());
  }));
}

/// Runs to the largest iteration count, which is far quicker than asking in each iteration whether a lane is live.
void Lowering::lowerMaskedFor(const simt::Op& op) {
  const DType dtype{kernel_.typeOf(op.operands[0])};
  const auto bound = [&](size_t at) {
    return Lanes{builder_.convert(get(op.operands[at]).id, dtype), get(op.operands[at]).axes};
  };
  const Lanes start = bound(0);
  const Lanes end = bound(1);
  const Lanes step{positiveStep(op), get(op.operands[2]).axes};
  const simt::AxisSet axes = analysis::controlAxes(op, axes_) & lanes_.tiled();
  const Lanes entering = hasLiveLane_ && (mask_.axes & axes) == 0
                             ? inside(axes)
                             : lanes_.any(lanes_.both(mask_, inside(axes | mask_.axes)), axes);
  Lanes iterations = lanes_.apply(Opcode::Sub, {end, start});
  if (builder_.constantBits(step.id) != 1) iterations = lanes_.apply(Opcode::CeilDiv, {iterations, step});
  iterations = lanes_.masked(lanes_.both(entering, lanes_.apply(Opcode::Lt, {start, end})), iterations, 0);
  builder_.suggestName(iterations.id, "trips");

  Builder::CountedLoop loop = carriedBy(op);
  loop.start = builder_.constant(dtype, 0);
  loop.end = lanes_.reduce(iterations, Opcode::Max, iterations.axes).id;
  loop.step = builder_.constant(dtype, 1);
  loop.counterName = "trip";
  setResults(op, builder_.countedLoop(loop, [&](ValueId iteration, const std::vector<ValueId>& carried) {
    const Lanes counter = lanes_.apply(Opcode::Add, {start, lanes_.apply(Opcode::Mul, {{iteration}, step})});
    const Lanes live = lanes_.apply(Opcode::Lt, {{iteration}, iterations});
    builder_.suggestName(live.id, "live");
    return lowerIteration(op, counter, carried, live);
  }));
}

} // namespace tilescope::tile
