#include "core/frontend/worker/ssa/failures.h"

#include "core/base/walk.h"
#include "core/frontend/worker/ssa/tidy.h"

#include <algorithm>

namespace tilescope::frontend {
namespace {

using namespace simt;

bool isUnreachableMark(const Op& op) { return op.code == Opcode::Trap && op.bits != 0; }

void dropMarks(Region& region) {
  std::erase_if(region.ops, isUnreachableMark);
  for (Op& op : region.ops)
    for (Region& nested : op.regions) dropMarks(nested);
}

class FailureSearch {
public:
  explicit FailureSearch(const Kernel& kernel) : kernel_(kernel) {}

  const Op* run() {
    const Op* always = follow(kernel_.region, nullptr);
    return always != nullptr || canStore_ ? always : beforeStore_;
  }

private:
  /// Gives the trap that every path has met after the region. `met` is the same before it.
  const Op* follow(const Region& region, const Op* met) {
    std::optional<const Op*> atExit;
    for (const Op& op : region.ops) {
      if (op.code == Opcode::Trap && met == nullptr) met = &op;
      if (op.code == Opcode::ExitUnless) atExit = met;
      if (op.code == Opcode::Loop) met = follow(op.regions[0], met);
      if (op.code == Opcode::If) {
        const Op* first = follow(op.regions[0], met);
        met = follow(op.regions[1], met) != nullptr ? first : nullptr;
      }
      if (!writesMemory(op.code) || kernel_.buffers[op.target].space != MemorySpace::Global) continue;
      canStore_ |= met == nullptr;
      if (beforeStore_ == nullptr) beforeStore_ = met;
    }
    return atExit.value_or(met);
  }

  const Kernel& kernel_;
  const Op* beforeStore_ = nullptr;
  bool canStore_ = false;
};

} // namespace

Op unreachableMark(std::string text) { return {.code = Opcode::Trap, .bits = 1, .text = std::move(text)}; }

void dropUnreachableMarks(Kernel& kernel) {
  const auto holdsMark = [](const Op& op) { return anyWithin(op, isUnreachableMark); };
  if (std::ranges::none_of(kernel.region.ops, holdsMark)) return;
  dropMarks(kernel.region);
  tidy(kernel, {});
}

const Op* certainFailure(const Kernel& kernel) { return FailureSearch(kernel).run(); }

} // namespace tilescope::frontend
