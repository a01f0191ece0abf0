#include "core/patterns/proofs.h"

#include "core/analysis/axes.h"
#include "core/analysis/axis_use.h"
#include "core/analysis/overlap.h"
#include "core/base/walk.h"
#include "core/patterns/flow.h"

#include <algorithm>
#include <bit>

namespace tilescope::patterns {
namespace {

using namespace simt;

class ProofReader {
public:
  explicit ProofReader(const Kernel& lifted) : kernel_(lifted), flow_(lifted) {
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

  /// A window shows as a summed axis that moves a load as a result's axis does, as an index that is divided into
  /// channel and tap, or as a contraction for each tap.
  bool multipliesMatrices() const {
    if (analysis::surveyAxisUse(kernel_).windows != 0) return false;
    const analysis::Facts facts = analysis::Facts::of(kernel_);
    const std::vector<AxisSet> axes = analysis::inferAxes(kernel_);
    std::map<int, const Op*> readers;
    for (const Op* contraction : contractions_)
      for (const Access* load : flow_.loadsAmong(flow_.sources(contraction->operands))) {
        const ValueId index = load->op->index();
        if ((axes[index] & contraction->axes) == 0) continue;
        if (!analysis::strideAlong(facts, axes, index, std::countr_zero(contraction->axes)) ||
            readers.emplace(load->op->target, contraction).first->second != contraction)
          return false;
      }
    return true;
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
