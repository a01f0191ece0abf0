#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::sim::tiles {

/// Finds the writes whose result depends on an order that cuTile does not promise.
class WriteAudit {
public:
  enum class Conflict { None, Lanes, Blocks };

  explicit WriteAudit(size_t arguments) : stamps_(arguments) {}

  void beginBlock();
  /// Before the lanes of an op that writes.
  void beginOp(const tile::Op& op);
  /// One lane of that op writes the element at `offset`, and `changes` it or not.
  Conflict write(int64_t offset, bool changes);

private:
  /// The last write of an element. Ops are numbered from 1 as they run.
  struct Stamp {
    uint64_t op : 63 = 0;
    uint64_t isAtomic : 1 = 0;
  };

  std::vector<std::vector<Stamp>> stamps_; ///< For each argument.
  int target_ = 0;
  Stamp now_;
  uint64_t firstOfBlock_ = 1;
  bool hasAcquired_ = false; ///< Other blocks may have handed their data over to this one.
};

} // namespace tilescope::sim::tiles
