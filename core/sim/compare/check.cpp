#include "core/sim/compare/check.h"

#include "core/sim/compare/judgement.h"

namespace tilescope::sim {

using Obstacle = CheckResult::Obstacle;

std::string_view verdictName(Verdict verdict) {
  return verdict == Verdict::Matches ? "matches" : verdict == Verdict::Differs ? "differs" : "not checked";
}

CheckResult check(const simt::Kernel& kernel, const tile::Program& program, const Launch& launch,
                  const std::stop_token& stop) {
  return judge(kernel, program, runSource(kernel, launch, {.stop = stop}), {.tiles = {.stop = stop}}).result;
}

CheckResult check(const simt::Kernel& kernel, const tile::Program& program, const LaunchRequest& request,
                  const std::stop_token& stop) {
  const auto launch = inferLaunch(kernel, request, stop);
  if (launch) return check(kernel, program, *launch, stop);
  const LaunchError& error = launch.error();
  return {.obstacle = error.kind == LaunchError::Kind::BadFile    ? Obstacle::BadLaunchFile
                      : error.kind == LaunchError::Kind::NotFound ? Obstacle::NoLaunch
                                                                  : Obstacle::Stopped,
          .detail = error.message};
}

} // namespace tilescope::sim
