#include "core/lift/passes.h"

#include "core/base/scoped_map.h"
#include "core/rewrite/rewrite.h"

#include <set>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

using Loads = ScopedMap<std::tuple<int, ValueId, ValueId>, ValueId>;

void findRepeats(const Region& region, const std::set<int>& written, Loads& loads, Substitution& repeats) {
  const size_t scope = loads.enter();
  for (const Op& op : region.ops) {
    for (const Region& nested : op.regions) findRepeats(nested, written, loads, repeats);
    if (op.code != Opcode::Load || op.isVolatile || written.contains(op.target)) continue;
    const std::tuple key(op.target, op.index(), op.predicate());
    if (const ValueId* earlier = loads.find(key))
      repeats[op.result()] = *earlier;
    else
      loads.insert(key, op.result());
  }
  loads.leave(scope);
}

} // namespace

Outcome shareLoads(Kernel& kernel) {
  Loads loads;
  Substitution repeats;
  findRepeats(kernel.region, writtenBuffers(kernel.region), loads, repeats);
  if (repeats.empty()) return {};
  substitute(kernel.region, repeats);
  return {true, counted(static_cast<int>(repeats.size()), "load") + " repeated an earlier one"};
}

} // namespace tilescope::lift
