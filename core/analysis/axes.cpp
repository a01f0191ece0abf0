#include "core/analysis/axes.h"

#include <algorithm>
#include <bit>

namespace tilescope::analysis {
namespace {

using namespace simt;

class AxisInference {
public:
  AxisInference(const Kernel& kernel, const AxisOptions& options)
      : kernel_(kernel), options_(options), axes_(kernel.values.size()), everywhere_(kernel.executionAxes()),
        threads_(kernel.axesOfKind(Axis::Kind::Thread)), constants_(kernel.values.size()) {}

  std::vector<AxisSet> run() && {
    do {
      changed_ = false;
      visit(kernel_.region);
    } while (changed_);
    return std::move(axes_);
  }

private:
  void widen(ValueId value, AxisSet axes) {
    changed_ |= (axes & ~axes_[value]) != 0;
    axes_[value] |= axes;
  }

  void visit(const Region& region) {
    for (const Op& op : region.ops) {
      for (const Region& nested : op.regions) visit(nested);
      if (op.code == Opcode::Const) constants_[op.result()] = op.bits;
      if (op.code == Opcode::If)
        visitIf(op);
      else if (isLoop(op.code))
        visitLoop(op);
      else
        for (const ValueId result : op.results) widen(result, axesOfResult(op));
    }
  }

  void visitIf(const Op& op) {
    for (const Region& branch : op.regions)
      for (size_t at = 0; at < op.results.size(); ++at)
        widen(op.results[at], axes_[branch.ops.back().operands[at]] | controlAxes(op, axes_));
  }

  void visitLoop(const Op& op) {
    const Region& body = op.regions.front();
    const bool counted = op.code == Opcode::For;
    const std::vector<ValueId> carried(body.arguments.begin() + (counted ? 1 : 0), body.arguments.end());
    const AxisSet control = controlAxes(op, axes_);
    if (counted) widen(body.arguments.front(), axes_[op.operands[0]] | axes_[op.operands[2]]);
    for (size_t at = 0; at < carried.size(); ++at)
      widen(carried[at], axes_[op.operands[at + (counted ? 3 : 0)]] | axes_[body.ops.back().operands[at]]);
    for (size_t at = 0; at < op.results.size(); ++at) {
      const ValueId leaving = counted ? carried[at] : exitOf(op).operands[at + 1];
      // A carried value that is also a result keeps the last value of the lanes that have left.
      if (std::ranges::find(carried, leaving) != carried.end()) widen(leaving, control);
      widen(op.results[at], axes_[leaving] | control);
    }
  }

  AxisSet axesOfResult(const Op& op) const {
    const AxisSet operands = operandAxes(op, axes_);
    if (isAtomic(op.code)) return operands | everywhere_;
    switch (op.code) {
    case Opcode::Index: return axisBit(op.target);
    case Opcode::Reduce:
    case Opcode::Contract: return operands & ~op.axes;
    case Opcode::Scan: return operands | op.axes;
    case Opcode::At: return (operands & ~op.axes) | axes_[op.operands[1]];
    case Opcode::BarrierCount: return everywhere_ & ~threads_;
    case Opcode::WarpMma:
    case Opcode::ActiveMask: return everywhere_;
    case Opcode::Ballot: return (everywhere_ & ~options_.warpLanes) | axes_[op.operands[0]];
    case Opcode::Load: {
      const MemorySpace space = kernel_.buffers[op.target].space;
      if (space == MemorySpace::Local || op.isVolatile || options_.varyingBuffers.contains(op.target))
        return operands | everywhere_;
      return space == MemorySpace::Shared ? operands | (everywhere_ & ~threads_) : operands;
    }
    default: break;
    }
    if (!isShuffle(op.code)) return operands;
    const bool broadcasts = op.code == Opcode::ShuffleIndex && constants_[op.operands[3]] == warpSize;
    return ((operands | threads_) & ~(broadcasts ? options_.warpLanes : 0)) | axes_[op.operands[2]];
  }

  const Kernel& kernel_;
  const AxisOptions& options_;
  std::vector<AxisSet> axes_;
  AxisSet everywhere_;
  AxisSet threads_;
  std::vector<std::optional<uint64_t>> constants_;
  bool changed_ = false;
};

} // namespace

std::vector<AxisSet> inferAxes(const Kernel& kernel, const AxisOptions& options) {
  return AxisInference(kernel, options).run();
}

AxisSet controlAxes(const Op& op, const std::vector<AxisSet>& axes) {
  if (op.code == Opcode::For) return axes[op.operands[0]] | axes[op.operands[1]] | axes[op.operands[2]];
  return axes[(op.code == Opcode::Loop ? exitOf(op) : op).operands[0]];
}

AxisSet operandAxes(const Op& op, const std::vector<AxisSet>& axes) {
  AxisSet all = 0;
  for (const ValueId operand : op.operands) all |= axes[operand];
  return all;
}

std::vector<int> axesIn(AxisSet set) {
  std::vector<int> axes;
  for (; set != 0; set &= set - 1) axes.push_back(std::countr_zero(set));
  return axes;
}

} // namespace tilescope::analysis
