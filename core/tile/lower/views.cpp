#include "core/tile/lower/views.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

std::optional<BufferView> viewOf(const simt::Kernel& kernel, const analysis::Facts& facts, simt::ValueId index) {
  BufferView found;
  const auto onHost = [&](const analysis::Polynomial& polynomial) -> std::optional<LaunchExpr> {
    const auto value = analysis::launchValueOf(kernel, facts, polynomial);
    if (!value) return std::nullopt;
    analysis::addConditions(found.conditions, value->conditions);
    return value->expr;
  };
  analysis::Polynomial rest = facts.polynomial(index);
  std::vector<std::pair<int, LaunchExpr>> strides;
  for (const simt::ValueId atom : rest.atoms()) {
    if (!facts.isDefinedBy(atom, simt::Opcode::Index)) continue;
    const auto parts = rest.linearIn(atom);
    if (!parts || std::ranges::any_of(parts->first.terms(), [](const auto& term) { return term.second < 0; }))
      return std::nullopt;
    const auto stride = onHost(parts->first);
    if (!stride) return std::nullopt;
    strides.emplace_back(facts.definition(atom).target, *stride);
    rest = parts->second;
  }
  // The contiguous dimension comes last, and those with the most factors in their strides first.
  std::ranges::sort(strides, {}, [&](const auto& stride) {
    const LaunchExpr& size = stride.second;
    return std::tuple(size.isConstant(), size.isConstant() ? -size.value : -std::ssize(size.operands), stride.first);
  });
  const auto offset = onHost(rest);
  if (!offset || strides.empty() || !strides.back().second.is(1)) return std::nullopt;
  constexpr size_t maxRank = 5;
  if (strides.size() > maxRank) return std::nullopt;
  for (auto stride = strides.begin(); stride != strides.end(); ++stride)
    if (std::any_of(strides.begin(), stride, [&](const auto& other) { return other.second == stride->second; }))
      return std::nullopt;
  found.view.offset = *offset;
  for (const auto& [axis, stride] : strides) {
    // Dimensions that overlap, as in `x[i + k]`, are no array to cuTile.
    if (stride.isConstant() && axis != strides.back().first) {
      const LaunchExpr& row = kernel.axes[strides.back().first].extent;
      if (!row.isConstant() ? stride.is(1) : stride.value < row.value) return std::nullopt;
    }
    found.axes.push_back(axis);
    found.view.shape.push_back(kernel.axes[axis].extent);
    found.view.strides.push_back(stride);
  }
  return found;
}

} // namespace

std::map<int, BufferView> findViews(const simt::Kernel& kernel, const analysis::Facts& facts,
                                    const std::set<int>& ordered) {
  const std::vector<simt::AxisSet> axes = analysis::inferAxes(kernel, {ordered});
  std::set<int> gathered = ordered;
  std::map<int, simt::ValueId> indices;
  for (const simt::Op& op : kernel.region.ops) {
    for (const simt::Region& nested : op.regions)
      walk(nested, [&](const simt::Op& inner) {
        if (simt::accessesMemory(inner.code)) gathered.insert(inner.target);
      });
    if (!simt::accessesMemory(op.code)) continue;
    const bool fillsView = op.code != simt::Opcode::Store || (axes[op.operands[2]] & ~axes[op.index()]) == 0;
    if (simt::isAtomic(op.code) || !facts.isConstant(op.predicate(), 1) || !fillsView ||
        kernel.buffers[op.target].isOverread || indices.emplace(op.target, op.index()).first->second != op.index())
      gathered.insert(op.target);
  }
  std::map<int, BufferView> views;
  for (const auto& [buffer, index] : indices)
    if (auto view = gathered.contains(buffer) ? std::nullopt : viewOf(kernel, facts, index))
      views.emplace(buffer, std::move(*view));
  return views;
}

} // namespace tilescope::tile
