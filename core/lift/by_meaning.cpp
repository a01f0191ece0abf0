#include "core/lift/by_meaning.h"

#include "core/lift/evaluate/evaluate.h"
#include "core/lift/fit/fit.h"
#include "core/lift/keep_apart.h"
#include "core/lift/recognise/recognise.h"
#include "core/lift/reindex/reindex.h"
#include "core/lift/specialise.h"
#include "core/prepare/passes.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::lift {
namespace {

using namespace symbolic;
using prepare::Scope;

tl::unexpected<std::string> describe(const Obstacle& obstacle, const simt::Kernel& kernel) {
  const int line = obstacle.op != nullptr ? userRange(obstacle.op->origins).line : 0;
  return tl::unexpected(fmt::format("line {} {}", line > 0 ? line : kernel.range.line, obstacle.reason));
}

/// A matrix multiply's block may take a few seconds to follow. Any other kernel has less to gain, and gets 0.15 s.
int64_t budgetFor(const simt::Kernel& kernel) { return multipliesLoads(kernel) ? 30'000'000 : 1'500'000; }

} // namespace

Meaning::Meaning(simt::Kernel kernel) : kernel_(std::move(kernel)), terms_(kernel_, budgetFor(kernel_)) {}

tl::expected<std::shared_ptr<Meaning>, std::string> Meaning::of(const prepare::Prepared& prepared) {
  std::shared_ptr<Meaning> meaning(new Meaning(prepared.asWritten));
  try {
    meaning->trace_ =
        evaluate(meaning->terms_, prepared.scope != Scope::AnySizes, prepared.scope == Scope::UsualLaunches);
    recogniseCollectives(meaning->terms_, meaning->trace_, prepared.scope == Scope::UsualLaunches);
    meaning->formula_ = fitFormula(meaning->terms_, meaning->trace_);
    normaliseBounds(meaning->terms_, meaning->formula_, meaning->trace_.assumptions);
    regroupStores(meaning->terms_, meaning->formula_);
    return meaning;
  } catch (const Obstacle& obstacle) {
    return describe(obstacle, meaning->kernel_);
  }
}

bool Meaning::restsOnWishes() const { return std::ranges::any_of(trace_.assumptions, &Assumption::mayFail); }

tl::expected<Rebuilt, std::string> Meaning::rebuild(Scope scope) {
  const ScalarType indexType = scope == Scope::AnySizes ? ScalarType::I64 : ScalarType::I32;
  try {
    Formula formula = formula_;
    if (scope == Scope::UsualLaunches) regroupLoops(terms_, formula);
    regroupReductions(terms_, formula, scope != Scope::UsualLaunches);
    Rebuilt rebuilt = rebuildKernel(terms_, trace_, std::move(formula), indexType, scope == Scope::UsualLaunches);
    simt::Kernel& kernel = rebuilt.kernel;
    rewrite::simplifyAndVerify(kernel, "rebuilding the formula");
    prepare::normaliseMemory(kernel, indexType);
    rewrite::simplify(kernel);
    // What different threads wrote are now points of one tile, in no order.
    const size_t assumed = kernel.assumptions.size();
    for (const int buffer : rewrite::writtenBuffers(kernel.region))
      if (!keepPointsApart(kernel, {buffer}, kernel.axesOfKind(simt::Axis::Kind::Loop), Among::Stores) ||
          (scope != Scope::UsualLaunches && kernel.assumptions.size() > assumed))
        return tl::unexpected(
            fmt::format("two threads may write the same element of '{}'", kernel.buffers[buffer].name));
    return rebuilt;
  } catch (const Obstacle& obstacle) {
    return describe(obstacle, kernel_);
  }
}

} // namespace tilescope::lift
