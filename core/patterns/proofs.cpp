#include "core/patterns/proofs.h"

#include "core/analysis/axes.h"
#include "core/analysis/axis_use.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/overlap.h"
#include "core/base/walk.h"
#include "core/patterns/indexing.h"

#include <algorithm>
#include <bit>
#include <map>

namespace tilescope::patterns {
namespace {

using namespace simt;
using Strides = std::map<int, Polynomial>; ///< Of an index, by axis.

class ProofReader {
public:
  explicit ProofReader(const Kernel& lifted) : kernel_(lifted), flow_(lifted), facts_(analysis::Facts::of(lifted)) {
    std::ranges::copy_if(flow_.ops(), std::back_inserter(contractions_),
                         [](const Op* op) { return op->code == Opcode::Contract; });
  }

  Proofs read() const {
    Proofs proofs{.contraction = placeOf(*contractions_.front()), .isOfMatrices = multipliesMatrices()};
    for (const Op* second : contractions_)
      if (const Op* exponential = exponentialInto(*second)) {
        proofs.exponentialBetween = placeOf(*exponential);
        if (const Op* maximum = runningMaximumIn(*exponential)) proofs.runningMaximum = placeOf(*maximum);
        break;
      }
    return proofs;
  }

private:
  SourceRange placeOf(const Op& op) const {
    const SourceRange range = userRange(op.origins);
    return range.line > 0 ? range : kernel_.range;
  }

  /// A window shows as rows that overlap, as an index that is divided into channel and tap, or as a contraction for
  /// each tap.
  bool multipliesMatrices() const {
    const analysis::AxisUse use = analysis::surveyAxisUse(kernel_);
    if (use.windows != 0) return false;
    const std::vector<AxisSet> axes = analysis::inferAxes(kernel_);
    std::map<int, const Op*> readers;
    for (const Op* contraction : contractions_)
      for (const Access* load : flow_.loadsAmong(flow_.sources(contraction->operands))) {
        const ValueId index = load->op->index();
        if ((axes[index] & contraction->axes) == 0) continue;
        Strides strides;
        for (const int axis : analysis::axesIn(axes[index]))
          if (const auto stride = analysis::strideAlong(facts_, axes, index, axis)) strides.emplace(axis, *stride);
        if (!strides.contains(std::countr_zero(contraction->axes)) || rowsOverlap(strides, use.reduced) ||
            readers.emplace(load->op->target, contraction).first->second != contraction)
          return false;
      }
    return true;
  }

  /// Whether one step along an axis of the result moves an index less far than a summed axis reaches.
  bool rowsOverlap(const Strides& strides, AxisSet summed) const {
    for (const auto& [tap, perTap] : strides)
      for (const auto& [row, perRow] : strides) {
        if ((summed & axisBit(tap)) == 0 || (summed & axisBit(row)) != 0) continue;
        const auto ratio = ratioOf(perRow, perTap);
        if (ratio && isLess(*ratio, kernel_.axes[tap].extent)) return true;
      }
    return false;
  }

  /// `taps * channels` is taken to be more than `channels`, and any size to be more than 1.
  bool isLess(const Polynomial& step, const LaunchExpr& extent) const {
    if (const auto fixed = step.asConstant(); fixed && (extent.isConstant() || std::abs(*fixed) == 1))
      return !extent.isConstant() || std::abs(*fixed) < extent.value;
    const auto size = analysis::launchValueOf(kernel_, facts_, step);
    return size && extent.kind == LaunchExpr::Kind::Multiply && std::ranges::count(extent.operands, size->expr) > 0;
  }

  /// A factor must be the exponential itself, but for a scale. That of a sigmoid or an ELU has a constant added.
  const Op* exponentialInto(const Op& second) const {
    const auto scales = [](const Op& op) { return op.code == Opcode::FMul || op.code == Opcode::FDiv; };
    for (const ValueId factor : second.operands)
      for (const ValueId value : flow_.copies(factor, scales))
        if (const Op& op = flow_.definition(value); op.code == Opcode::Exp || op.code == Opcode::Exp2) {
          const ValueSet sources = flow_.sources({value});
          const auto isScores = [&](const Op* first) { return first != &second && sources.contains(first->result()); };
          if (std::ranges::any_of(contractions_, isScores)) return &op;
        }
    return nullptr;
  }

  const Op* runningMaximumIn(const Op& exponential) const {
    for (const ValueId value : flow_.sources(exponential.operands))
      if (const Op& op = flow_.definition(value);
          op.code == Opcode::FMax && flow_.loopOf(value) != nullptr && flow_.sources(op.operands).contains(value))
        return &op;
    return nullptr;
  }

  const Kernel& kernel_;
  const Flow flow_;
  const analysis::Facts facts_;
  std::vector<const Op*> contractions_;
};

} // namespace

Proofs proofsOf(const Kernel& lifted) {
  const auto contracts = [](const Op& op) { return op.code == Opcode::Contract; };
  if (std::ranges::none_of(lifted.region.ops, [&](const Op& op) { return anyWithin(op, contracts); })) return {};
  try {
    return ProofReader(lifted).read();
  } catch (const TooLarge&) {
    return {};
  }
}

} // namespace tilescope::patterns
