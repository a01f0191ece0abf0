#include "core/lift/evaluate/evaluate.h"

#include "core/lift/evaluate/machine.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/views.h"

namespace tilescope::lift::symbolic {
namespace {

using namespace simt;

/// No loop runs to a `size_t` of 2^63 or more, so such a bound can be read as signed.
std::vector<Assumption> sizesOfLoops(Terms& terms, const analysis::Facts& facts) {
  const Kernel& kernel = terms.kernel();
  std::vector<Assumption> sizes;
  walk(kernel.region, [&](const Op& op) {
    if (op.code != Opcode::Param || kernel.typeOf(op.result()) != ScalarType::I64 ||
        !kernel.parameters[op.target].isUnsigned)
      return;
    const auto runsToIt = [&](const Op& loop) {
      return loop.code == Opcode::Loop && facts.isComputedFrom(LoopView(loop).condition(), op.result());
    };
    if (rewrite::findOp(kernel.region, runsToIt) != nullptr)
      sizes.push_back(
          {terms.make({.kind = Kind::Op, .code = op.code, .type = ScalarType::I64, .target = op.target}), 0});
  });
  return sizes;
}

} // namespace

Trace evaluate(Terms& terms, bool mayShortenIndices, bool mayAssume) {
  const analysis::Facts facts = analysis::Facts::of(terms.kernel());
  std::vector<Assumption> assumptions = sizesOfLoops(terms, facts);
  bool hasWholeAddresses = true;
  for (LoopPlan plan;;) {
    for (const auto& [value, least, message, mayFail] : assumptions)
      terms.restrict(value, {std::max<analysis::Wide>(least, terms.rangeOf(value).low), terms.rangeOf(value).high});
    terms.residues.clear();
    Trace trace{.assumptions = assumptions, .hasWholeAddresses = hasWholeAddresses};
    try {
      Machine machine(terms, facts, plan, trace, mayShortenIndices);
      machine.run(terms.kernel().region.ops);
      machine.memory.checkLateLoads();
      trace.effects = std::move(machine.memory.scope.effects);
      return trace;
    } catch (const Restart&) {
      hasWholeAddresses = trace.hasWholeAddresses;
    } catch (const Obstacle&) {
      if (!std::exchange(mayAssume, false) || plan.wishes.empty()) throw;
      assumptions.insert(assumptions.end(), plan.wishes.begin(), plan.wishes.end());
    }
  }
}

} // namespace tilescope::lift::symbolic
