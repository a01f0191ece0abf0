#include "core/convert/translate.h"

#include "core/analysis/dependence.h"
#include "core/base/walk.h"
#include "core/tile/lower.h"
#include "core/tile/verifier.h"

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
  const simt::Kernel prepared = lift::prepare(kernel, options.block, result.passes);
  auto lifted = options.form == Form::Lifted ? lift::liftKernel(prepared, result.passes) : std::nullopt;
  result.lowered = lifted ? std::move(*lifted) : lift::keepFaithful(prepared);
  result.form = lifted && lift::isFullyLifted(result.lowered) ? Form::Lifted : Form::Faithful;
  result.program = tile::lower(result.lowered, lifted ? tile::liftedSchedule(result.lowered, options.tile)
                                                      : tile::faithfulSchedule(result.lowered));
  result.program.block = options.block;
  result.program.mayCoincide = analysis::pairsThatMayCoincide(prepared, analysis::Facts::of(prepared));
  if (const auto fault = tile::verify(result.program)) throw InternalError("after lowering: " + *fault);
  return result;
}

} // namespace tilescope
