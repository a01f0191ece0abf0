#include "core/advisor/semantics/reading.h"

#include "core/analysis/axes.h"

#include <algorithm>

namespace tilescope::advisor {

Reading::Reading(const simt::Kernel& kernel)
    : kernel(kernel), flow(kernel), indexing(flow), spelling(kernel), unrolling(kernel),
      axes(analysis::inferAxes(kernel)) {}

const Access& Reading::accessOf(const simt::Op& op) const {
  return *std::ranges::find(flow.accesses(), &op, &Access::op);
}

bool Reading::isIndirect(const Access& access) const {
  return std::ranges::any_of(indexing.of(access).atoms(), [&](ValueId atom) {
    if (!flow.isData(atom) || flow.counter(atom) != nullptr) return false;
    // A row's start, read once and then counted from, leaves the accesses in a row regular.
    const bool isStart = !access.loops.empty() && flow.loopOf(atom) != access.loops.back() &&
                         patterns::Indexing::stride(indexing.of(access), atom).asConstant() == 1 &&
                         movesWith(access, access.loops.back());
    return !isStart;
  });
}

bool Reading::movesWith(const Access& access, const simt::Op* loop) const {
  const std::vector<ValueId>& carried = loop->regions.front().arguments;
  return std::ranges::any_of(flow.sources({access.op->index()}), [&](ValueId source) {
    return std::ranges::find(carried, source) != carried.end() ||
           (flow.loadOf(source) != nullptr && flow.loadOf(source)->isIn(loop));
  });
}

ValueId Reading::uncast(ValueId value) const {
  while (simt::info(flow.definition(value).code).signature == simt::Signature::Cast)
    value = flow.definition(value).operands[0];
  return value;
}

} // namespace tilescope::advisor
