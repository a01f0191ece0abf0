#include "core/simplify/simplify.h"

#include "core/base/dead_code.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::rewrite {

using namespace simt;

void removeDeadCode(Body& body) {
  removeDeadOps(body, [](const Op& op) {
    const Effect effect = info(op.code).effect;
    if (effect == Effect::WarpSync) return op.code == Opcode::WarpBarrier;
    // A loop that only polls a volatile is there to wait, and must be seen to be refused.
    return op.isVolatile || effect == Effect::Writes || effect == Effect::BlockSync || effect == Effect::Fence ||
           effect == Effect::Reports;
  });
}

} // namespace tilescope::rewrite
