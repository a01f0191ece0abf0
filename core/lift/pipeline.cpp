#include "core/lift/pipeline.h"

#include "core/analysis/dependence.h"
#include "core/base/diagnostic.h"
#include "core/lift/rewrite.h"
#include "core/simt/verifier.h"

namespace tilescope::lift {
namespace {

using namespace simt;

void simplifyAndVerify(Kernel& kernel, const std::string& after) {
  simplify(kernel);
  if (const auto fault = verify(kernel)) throw InternalError("after " + after + ": " + *fault);
}

bool run(Kernel& kernel, const std::string& name, Outcome (*pass)(Kernel&), std::vector<PassRecord>& records) {
  const Outcome outcome = pass(kernel);
  if (outcome.applied) simplifyAndVerify(kernel, name);
  records.push_back(
      {name, outcome.applied, outcome.reason, outcome.applied ? std::make_shared<Kernel>(kernel) : nullptr});
  return outcome.applied;
}

bool votes(const Op& op) {
  return op.code == Opcode::Ballot || op.code == Opcode::ActiveMask || op.code == Opcode::BarrierCount;
}

} // namespace

Kernel prepare(Kernel kernel, const Dim3& block, std::vector<PassRecord>& records) {
  fixBlockShape(kernel, block);
  // What is dead must not decide a buffer's type.
  simplify(kernel);
  normaliseMemory(kernel);
  simplifyAndVerify(kernel, "normalising memory");
  run(kernel, "counted loops", findCountedLoops, records);
  // A value that was in an array may be a loop's bound.
  if (run(kernel, "local arrays", promoteLocalArrays, records)) run(kernel, "counted loops", findCountedLoops, records);
  if (foldFullBallots(kernel)) simplifyAndVerify(kernel, "folding ballots");
  requireLockstep(kernel);
  return kernel;
}

Kernel keepFaithful(Kernel kernel) {
  // A constant xor needs no scratch memory.
  unrollLoops(kernel, [](const Kernel&, const Op& op) { return op.code == Opcode::ShuffleXor; });
  flattenThreads(kernel);
  simplifyAndVerify(kernel, "flattening threads");
  return kernel;
}

std::optional<Kernel> liftKernel(Kernel kernel, std::vector<PassRecord>& records) {
  if (const Op* op = findOp(kernel.region, [](const Op& op) { return info(op.code).effect == Effect::Reports; })) {
    records.push_back(
        {"effects", false, "line " + std::to_string(userRange(op->origins).line) + " prints or traps in each thread"});
    return std::nullopt;
  }
  const auto needsBlock = [&](const Op& op) { return votes(op) || accessesSpace(kernel, op, MemorySpace::Local); };
  if (const Op* op = findOp(kernel.region, needsBlock)) {
    records.push_back({"collectives", false,
                       std::string(votes(*op) ? "the vote" : "the local array") + " on line " +
                           std::to_string(userRange(op->origins).line) + " needs the threads of a block"});
    return std::nullopt;
  }
  if (const Op* op = findOp(kernel.region, [](const Op& op) { return op.code == Opcode::WarpMma; })) {
    records.push_back({"collectives", false,
                       "the product on line " + std::to_string(userRange(op->origins).line) + " needs whole warps"});
    return std::nullopt;
  }
  // Exchanges are proved on straight-line code.
  unrollLoops(kernel, isExchange);
  run(kernel, "predicates", predicateBranches, records);
  if (!run(kernel, "collectives", findCollectives, records) &&
      findOp(kernel.region, [&](const Op& op) { return isExchange(kernel, op); }) != nullptr)
    return std::nullopt;
  // Axes fuse only once no fold and no chosen thread tells them apart.
  run(kernel, "effects", freeEffects, records);
  run(kernel, "fuse axes", fuseAxes, records);
  run(kernel, "stride loops", absorbStrideLoops, records);
  // Without their guards, loops stand at the top of the kernel and accesses become views.
  run(kernel, "bounds", cutAxesToBounds, records);
  run(kernel, "contract", findContractions, records);
  return kernel;
}

bool isFullyLifted(const Kernel& kernel) {
  const std::set<int> ordered = analysis::orderedBuffers(kernel, analysis::Facts::of(kernel));
  // A loop may accumulate in a variable, or in memory.
  const auto accumulates = [&](const Op& op) {
    return isLoop(op.code) && anyWithin(op, [&](const Op& inner) {
             return inner.code == Opcode::Load && (!op.results.empty() || ordered.contains(inner.target));
           });
  };
  return findOp(kernel.region, accumulates) == nullptr;
}

} // namespace tilescope::lift
