#include "core/convert/translate.h"

#include "core/analysis/aliasing.h"
#include "core/base/walk.h"
#include "core/tile/candidates.h"
#include "core/tile/lower.h"
#include "core/tile/verifier.h"

#include <utility>

namespace tilescope {
namespace {

std::vector<Diagnostic> warnOfVolatileSharedMemory(const simt::Kernel& kernel) {
  std::vector<Diagnostic> warnings;
  bool syncsWarps = false;
  walk(kernel.region, [&](const simt::Op& op) {
    syncsWarps |= op.code == simt::Opcode::WarpBarrier;
    if (op.isVolatile && kernel.buffers[op.target].space == simt::MemorySpace::Shared && warnings.empty())
      warnings.push_back({"W302", userRange(op.origins),
                          "volatile shared memory is taken to mean that the threads of a warp move together",
                          "Put __syncwarp() between the steps: since Volta, warps need not move together."});
  });
  return syncsWarps ? std::vector<Diagnostic>{} : warnings;
}

} // namespace

Translation translate(const simt::Kernel& kernel, const TranslateOptions& options) {
  Translation result{.warnings = warnOfVolatileSharedMemory(kernel)};
  const lift::Prepared prepared = lift::prepare(kernel, options.block, result.passes);
  auto lifted = options.form == Form::Lifted ? lift::liftKernel(prepared, result.passes) : std::nullopt;
  result.lowered = lifted ? std::move(lifted->kernel) : lift::keepFaithful(prepared.kernel);
  result.form = lifted && lifted->isFull ? Form::Lifted : Form::Faithful;
  tile::Schedule schedule = lifted ? tile::liftedSchedule(result.lowered, options.tile, options.tf32)
                                   : tile::faithfulSchedule(result.lowered);
  schedule.hints = options.hints.over(schedule.hints);
  result.tiling = tile::rankCandidates(result.lowered, schedule, options.architecture);
  const analysis::Facts facts = analysis::Facts::of(prepared.kernel);
  const auto mayCoincide = analysis::pairsThatMayCoincide(prepared.kernel, facts);
  const auto pointerUses = analysis::pointerUses(prepared.kernel, facts);
  const auto lower = [&](const tile::Schedule& how) {
    tile::Program program = tile::lower(result.lowered, how);
    program.block = options.block;
    program.mayCoincide = mayCoincide;
    program.pointerUses = pointerUses;
    if (const auto fault = tile::verify(program)) throw InternalError("after lowering: " + *fault);
    return program;
  };
  result.program = lower(schedule);
  if (const auto whole = tile::withWholeRows(result.lowered, schedule)) {
    auto chunked = std::make_shared<tile::Program>(std::exchange(result.program, lower(*whole)));
    chunked->role = "chunked";
    chunked->purpose = "rows that do not fit one tile";
    result.program.fallback = std::move(chunked);
  }
  return result;
}

} // namespace tilescope
