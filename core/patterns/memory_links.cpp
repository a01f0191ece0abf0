#include "core/patterns/memory_links.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// Where the part of a dynamic shared array starts that the access is in. Small constants are within a part.
Polynomial partOf(const Indexing& indexing, const Access& access) {
  constexpr int64_t smallestPart = 64;
  Polynomial start = number(0);
  for (const auto& [monomial, coefficient] : indexing.of(access).terms()) {
    Polynomial term = number(0);
    term.add(monomial, coefficient);
    if (monomial.empty() ? coefficient >= smallestPart : indexing.isFixed(term)) start = start + term;
  }
  return start;
}

/// Whether a loop flips the part that the access is in, as between the halves of a double buffer.
bool changesSides(const Flow& flow, const Indexing& indexing, const Access& access) {
  return std::ranges::any_of(indexing.of(access).atoms(), [&](ValueId atom) {
    const Opcode code = flow.definition(atom).code;
    return flow.isUniform(atom) && !flow.counter(atom) && (isLoop(code) || code == Opcode::Xor);
  });
}

/// Whether a write that stands after the load reaches it on the loop's next iteration.
bool reachesNextIteration(const Indexing& indexing, const Access& write, const Access& load, const Op* loop) {
  const Polynomial& index = indexing.of(load);
  const auto distance = (indexing.of(write) - index).asConstant();
  if (!indexing.movesWith(index, loop)) return distance == 0 || (!distance && !load.isGlobal());
  if (!distance) return !load.isGlobal();
  const auto perIteration = indexing.stridePerIteration(index, loop).asConstant();
  return *distance != 0 && (perIteration ? std::abs(*distance) >= std::abs(*perIteration) : !load.isGlobal());
}

} // namespace

std::vector<const Access*> feedersOf(const Flow& flow, const Indexing& indexing, const Access& load) {
  std::vector<const Access*> writes;
  flow.spend(flow.accesses().size() / 16);
  for (const Access& access : flow.accesses())
    if (!access.isLoad() && access.op->target == load.op->target) writes.push_back(&access);
  flow.spend(writes.size());

  if (flow.kernel().buffers[load.op->target].isDynamic && !changesSides(flow, indexing, load)) {
    const Polynomial part = partOf(indexing, load);
    const auto isInPart = [&](const Access* write) { return partOf(indexing, *write) == part; };
    if (std::ranges::any_of(writes, isInPart)) std::erase_if(writes, std::not_fn(isInPart));
  }

  // A loop that writes the array before it reads it starts afresh on each iteration.
  std::vector<const Op*> carriers = load.loops;
  std::erase_if(carriers, [&](const Op* loop) {
    return std::ranges::any_of(writes, [&](const Access* write) {
      const auto distance = (indexing.of(*write) - indexing.of(load)).asConstant();
      return write < &load && write->isIn(loop) && distance.value_or(0) == 0;
    });
  });
  std::erase_if(writes, [&](const Access* write) {
    if (write < &load)
      return load.isGlobal() && (indexing.of(*write) - indexing.of(load)).asConstant().value_or(0) != 0;
    return std::ranges::none_of(carriers, [&](const Op* loop) {
      return write->isIn(loop) && reachesNextIteration(indexing, *write, load, loop);
    });
  });
  return writes;
}

} // namespace tilescope::patterns
