#include "core/sim/tile/tile_audit.h"

namespace tilescope::sim::tiles {

void WriteAudit::beginBlock() {
  firstOfBlock_ = now_.op + 1;
  hasAcquired_ = false;
}

void WriteAudit::beginOp(const tile::Op& op) {
  target_ = op.target;
  ++now_.op;
  now_.isAtomic = isAtomic(op.code) ? 1 : 0;
  hasAcquired_ = hasAcquired_ || op.acquireRelease;
}

WriteAudit::Conflict WriteAudit::write(int64_t offset, bool changes) {
  std::vector<Stamp>& stamps = stamps_[target_];
  if (offset >= std::ssize(stamps)) stamps.resize(offset + offset / 2 + 1);
  const Stamp last = stamps[offset];
  const bool isOfOtherBlock = last.op != 0 && last.op < firstOfBlock_;
  // A write that changes nothing leaves the other block's write to conflict with this block's next.
  if (changes || !isOfOtherBlock) stamps[offset] = now_;
  if (!changes || (last.isAtomic != 0 && now_.isAtomic != 0)) return Conflict::None;
  if (last.op == now_.op) return Conflict::Lanes;
  return isOfOtherBlock && !hasAcquired_ ? Conflict::Blocks : Conflict::None;
}

} // namespace tilescope::sim::tiles
