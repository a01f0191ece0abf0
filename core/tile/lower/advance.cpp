#include "core/tile/lower/advance.h"

#include "core/base/control_views.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using analysis::Polynomial;
using SourceLoop = LoopView<const simt::Op>;

constexpr int64_t longestAdvance = 1 << 20;

/// Whether integer arithmetic gives the value from the counter and from what is known before the loop.
bool followsFromCounter(const Source& source, SourceLoop loop, simt::ValueId value) {
  std::set<simt::ValueId> seen;
  for (std::vector<simt::ValueId> pending{value}; !pending.empty();) {
    const simt::ValueId next = pending.back();
    pending.pop_back();
    if (std::ranges::count(loop.carried(), next) > 0) return false;
    const auto [op, region] = source.definitions[next];
    if (region != &loop.body() || !seen.insert(next).second) continue;
    if (!has(op->code, simt::trait::Leaf) && !simt::isIntegerArithmetic(op->code)) return false;
    pending.insert(pending.end(), op->operands.begin(), op->operands.end());
  }
  return true;
}

/// The positive constant that `stride` is multiplied by to give `distance`; zero if there is none.
int64_t stridesIn(const Polynomial& distance, const Polynomial& stride) {
  if (distance.terms().empty()) return 0;
  const int64_t count = distance.terms().begin()->second / stride.terms().begin()->second;
  return count > 0 && distance == stride * Polynomial(stride.type(), count) ? count : 0;
}

} // namespace

std::optional<Advance> advanceOf(const Source& source, const simt::Op& loop, const simt::Op& load,
                                 const WindowAccess& access) {
  const analysis::Facts& facts = source.facts;
  const LoopView view(loop);
  const auto step = static_cast<int64_t>(facts.constant(view.step()).value_or(0));
  const auto parts = facts.polynomial(load.index()).linearIn(view.counter());
  const auto movesToo = [&](simt::ValueId atom) { return facts.isComputedFrom(atom, view.counter()); };
  const auto isInLoop = [&](simt::ValueId guard) {
    return source.definitions[guard].region == &view.body() || std::ranges::count(view.carried(), guard) > 0;
  };
  if (step < 1 || step > longestAdvance || !facts.isConstant(view.start(), 0) ||
      source.kernel.typeOf(view.counter()) != ScalarType::I32 || !parts || parts->second.constantTerm() < 0 ||
      std::ranges::any_of(parts->second.atoms(), movesToo) || std::ranges::any_of(access.guards, isInLoop) ||
      (source.axes[load.index()] & source.looped & ~source.tiled) != 0 ||
      !followsFromCounter(source, view, load.index()))
    return std::nullopt;

  for (size_t dimension = 0; dimension < access.layout.axes.size(); ++dimension) {
    const int axis = access.layout.axes[dimension];
    const Placement& placement = *std::ranges::find(source.schedule.placements, axis, &Placement::axis);
    const LaunchExpr& extent = source.kernel.axes[axis].extent;
    const int64_t points = stridesIn(parts->first, access.layout.polynomials[dimension]);
    const auto cutsAxis = [&](simt::ValueId guard) { return (source.axes[guard] & simt::axisBit(axis)) != 0; };
    // The window's edge no longer keeps a tile from the next iteration's elements, so tiles must fit exactly.
    if (points == 0 || points * step > longestAdvance || points * step % placement.tile != 0 ||
        placement.fit != Placement::Fit::None || !extent.isConstant() || extent.value % placement.tile != 0 ||
        extent.value > longestAdvance || std::ranges::any_of(access.guards, cutsAxis))
      continue;
    // The window's extent must fit an int32. With a stride of 2 or more, an index would overflow long before it.
    const LaunchExpr& stride = access.layout.strides[dimension];
    if ((stride.isConstant() && stride.value >= 2) || facts.range(view.end()).high * points + extent.value <= INT32_MAX)
      return Advance{&loop, dimension, points};
  }
  return std::nullopt;
}

} // namespace tilescope::tile
