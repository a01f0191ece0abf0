#include "core/lift/pipeline.h"

#include "core/lift/leftovers.h"
#include "core/lift/passes.h"
#include "core/prepare/passes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using prepare::Prepared;
using prepare::Scope;

constexpr int maxRounds = 40;
constexpr int maxRepeatedLoads = 96;
constexpr const char* fragmentsPass = "fragments";
constexpr const char* collectivesPass = "collectives";
constexpr const char* forwardingPass = "stores to values";
constexpr const char* loopsPass = "loops to axes";

int lineOf(const Op& op) { return userRange(op.origins).line; }

std::optional<std::string> obstacleToLifting(const Kernel& kernel) {
  // Each loop that becomes an axis costs several walks over the whole kernel.
  constexpr int64_t maxLoopsTimesOps = 200'000;
  int64_t loops = 0;
  walk(kernel.region, [&](const Op& op) { loops += op.code == Opcode::For ? 1 : 0; });
  if (loops * countOps(kernel.region) > maxLoopsTimesOps) return "it has too many loops to be lifted in good time";
  const auto isWarpWide = [](const Op& op) {
    return op.code == Opcode::BarrierCount || (info(op.code).effect == Effect::WarpSync && !isShuffle(op.code) &&
                                               op.code != Opcode::WarpBarrier && op.code != Opcode::WarpMma);
  };
  if (const Op* op = findOp(kernel.region, [](const Op& op) { return op.code == Opcode::Print; }))
    return fmt::format("line {} prints in each thread", lineOf(*op));
  if (const Op* op = findOp(kernel.region, isWarpWide))
    return fmt::format("the vote on line {} needs the threads of a block", lineOf(*op));
  return std::nullopt;
}

int countOf(const Kernel& kernel, Opcode code) {
  int count = 0;
  walk(kernel.region, [&](const Op& op) { count += op.code == code ? 1 : 0; });
  return count;
}

/// The passes that may help one kernel and hinder another.
struct Plan {
  bool makesAxes = true; ///< Without it loops stay loops, which any kernel can bear.
  bool rollsStores = false;
  bool reshapes = false;
};

/// One run of the lifting passes.
class Attempt {
public:
  Attempt(Kernel kernel, Scope scope, const Plan& plan)
      : kernel(std::move(kernel)), scope_(scope), makesAxes_(plan.makesAxes) {
    prepare::inlineSingleIterations(this->kernel);
    const int loadsAtStart = countOf(this->kernel, Opcode::Load);
    apply("sizes", assumePositiveSizes);
    if (countOf(this->kernel, Opcode::WarpMma) > 0 && !apply(fragmentsPass, rollWarpProducts)) {
      obstacle = reasonOf(fragmentsPass);
      return;
    }
    apply("predicates", predicateBranches);
    apply("bounds", cutAxesToBounds);
    // Before loops become axes, since an exchange is proved by unrolling them.
    apply(collectivesPass, findCollectives);
    if ((plan.rollsStores && !apply("roll stores", rollStores)) ||
        (plan.reshapes && !apply("reshapes", reshapeExchanges)))
      return;
    settle(loopsToAxes);
    if (const Op* op = findBlockOp(this->kernel)) {
      const bool isExchanged = isShuffle(op->code) || op->code == Opcode::At;
      obstacle = reasonOf(isExchanged ? collectivesPass : forwardingPass)
                     .value_or(fmt::format("what line {} does needs the threads of a block", lineOf(*op)));
      return;
    }
    // Axes fuse only once no reduction and no chosen thread tells them apart.
    apply("effects", freeEffects);
    const auto fuse = scope == Scope::AnySizes ? fuseAxesWithinBlocks : fuseAxes;
    bool hasFused = apply("fuse axes", fuse);
    if (apply("crop threads", cropThreads)) hasFused |= apply("fuse axes", fuse);
    if (apply("stride loops", absorbStrideLoops) || hasFused) settle(loopsToAxes);
    // A loop over the grid is better absorbed, so it gets its turn last.
    if (countOf(this->kernel, Opcode::For) > 0) settle(gridLoopsToAxes);
    if (countOf(this->kernel, Opcode::For) > 0) apply("spread axes", spreadLongAxes);
    apply("guards", dropNeedlessGuards);
    if (!apply("contract", findContractions)) apply("split for products", splitForProducts);
    apply("short loops", expandSmallAxes);
    if (obstacleToSweeps(this->kernel)) apply("short windows", expandSmallWindows);
    apply("order stores", orderStores);
    obstacle = obstacleToSweeps(this->kernel);
    // As in a transform along rows and then columns. cuTile's compiler would take minutes.
    if (countOf(this->kernel, Opcode::Load) > std::max(maxRepeatedLoads, 2 * loadsAtStart))
      obstacle = "each thread would compute again what many others have staged";
    succeeded = !obstacle;
    if (const Op* loop = succeeded ? findAccumulatingLoop(this->kernel) : nullptr)
      obstacle = reasonOf(loopsPass).value_or(fmt::format("the loop on line {} stays one", lineOf(*loop)));
    if (!obstacle && isPartial_) obstacle = reasonOf(collectivesPass).value_or("what threads combine is no known fold");
  }

  Kernel kernel;
  std::vector<PassRecord> records;
  bool succeeded = false;
  std::optional<std::string> obstacle; ///< To a kernel that is lifted fully.

private:
  bool apply(const std::string& name, Outcome (*pass)(Kernel&)) {
    const auto before = scope_ == Scope::UsualLaunches ? std::nullopt : std::optional(kernel);
    const Outcome outcome = runPass(kernel, name, pass, records);
    if (before && before->assumptions != kernel.assumptions) {
      kernel = *before;
      return false;
    }
    isPartial_ |= outcome.isPartial;
    return outcome.applied;
  }

  /// Each of these opens the way for the others: a tile that is no longer staged frees the loop round it of barriers,
  /// and a loop that has become an axis lets its stores be followed.
  void settle(Outcome (*convertLoops)(Kernel&)) {
    for (int round = 0; round < maxRounds; ++round) {
      bool changed = apply("predicates", predicateBranches);
      changed |= apply("merge stores", mergeStores);
      while (apply(forwardingPass, forwardStores)) changed = true;
      changed |= apply("share loads", shareLoads);
      while (apply("halos", mergeHalos)) changed = true;
      while (apply("join folds", joinReductions)) changed = true;
      changed |= apply("bounds", cutAxesToBounds);
      if (makesAxes_) {
        changed |= apply("fuse loops", fuseLoopAxes);
        // What has just been merged may be forwarded or carried first.
        if (!changed) changed = apply("merge loops", mergeAxes);
        if (!changed) changed = apply("carry elements", carryElements);
        if (!changed) changed = apply(loopsPass, convertLoops);
      }
      if (!changed) return;
    }
  }

  std::optional<std::string> reasonOf(const std::string& pass) const {
    const auto isObstacle = [&](const PassRecord& record) { return record.name == pass && !record.applied; };
    const auto found = std::ranges::find_if(records, isObstacle);
    return found == records.end() ? std::nullopt : std::optional(found->reason);
  }

  Scope scope_;
  bool makesAxes_;
  bool isPartial_ = false;
};

int productsOf(const Attempt& attempt) { return attempt.succeeded ? countOf(attempt.kernel, Opcode::Contract) : 0; }

/// Vector code, or a product whose threads each spell out a block of results.
bool mayGainFromRolling(const Attempt& best, const Kernel& start) {
  constexpr int productsOfAttention = 3;
  return countOf(start, Opcode::Store) > 1 &&
         (productsOf(best) == 0 || productsOf(best) > productsOfAttention || countOf(start, Opcode::WarpMma) > 1);
}

/// Rolling pays if it lifts what was not, or leaves a clearly shorter kernel.
bool beats(const Attempt& rolled, const Attempt& best) {
  if (!rolled.succeeded || (productsOf(rolled) == 0 && productsOf(best) > 0)) return false;
  if (!best.succeeded || (productsOf(rolled) > 0 && productsOf(best) == 0)) return true;
  return (best.obstacle || !rolled.obstacle) && 4 * countOps(rolled.kernel.region) < 3 * countOps(best.kernel.region);
}

Attempt bestAttempt(const Prepared& prepared) {
  const Kernel& kernel = prepared.kernel;
  const Scope scope = prepared.scope;
  const bool hasFragments = countOf(kernel, Opcode::WarpMma) > 0;
  // Arrays that become axes keep the shape of a register-blocked product; as single values they would hide it.
  const bool keepsArrays = prepared.withLocalArrays && !hasFragments;
  Attempt best(keepsArrays ? *prepared.withLocalArrays : kernel, scope, {});
  if (keepsArrays && best.obstacle)
    if (Attempt other(kernel, scope, {}); other.succeeded || !best.succeeded) best = std::move(other);
  if (mayGainFromRolling(best, keepsArrays ? *prepared.withLocalArrays : kernel))
    if (Attempt rolled(keepsArrays ? *prepared.withLocalArrays : kernel, scope, {.rollsStores = true});
        beats(rolled, best))
      best = std::move(rolled);
  // A warp's product is far faster than the same as a plain sum.
  if (hasFragments && productsOf(best) == 0) {
    best.succeeded = false;
    if (!best.obstacle) best.obstacle = "the warps' products do not add up to one product of tiles";
  }
  if (best.succeeded || hasFragments) return best;
  if (best.kernel.axesOfKind(Axis::Kind::Loop) != 0)
    if (Attempt loops(kernel, scope, {.makesAxes = false}); loops.succeeded) {
      if (loops.obstacle) loops.obstacle = best.obstacle;
      return loops;
    }
  Attempt reshaped(kernel, scope, {.reshapes = true});
  return reshaped.succeeded ? std::move(reshaped) : std::move(best);
}

} // namespace

std::optional<Lifted> liftKernel(const Prepared& prepared, std::vector<PassRecord>& records) {
  if (auto obstacle = obstacleToLifting(prepared.kernel)) {
    records.push_back({"lift", false, std::move(*obstacle)});
    return std::nullopt;
  }
  Attempt best = bestAttempt(prepared);
  std::ranges::move(best.records, std::back_inserter(records));
  if (best.obstacle) records.push_back({"lift", false, *best.obstacle});
  return best.succeeded ? std::optional(Lifted{std::move(best.kernel), !best.obstacle}) : std::nullopt;
}

} // namespace tilescope::lift
