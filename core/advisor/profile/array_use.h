#pragma once

#include "core/advisor/profile/request.h"

#include <unordered_map>

namespace tilescope::advisor {

/// Which sectors of one array the requests of a run have touched. A weight is how many requests one stands for.
class ArrayUse {
public:
  /// `block` numbers the blocks from 1, in the order in which they run.
  void note(AccessKind kind, const LaneOffsets& offsets, uint32_t block, double weight);
  /// Sets the distinct bytes, none past the array's own `bytes`.
  void conclude(ArrayProfile& array) const;
  /// How many atomic requests reach the busiest sector.
  double hottestAtomics() const { return hottest_; }

private:
  struct Sector {
    uint32_t lastBlock = 0;
    bool isRead = false;
    bool isWritten = false;
    float atomics = 0;
  };

  static constexpr int64_t runSectors = 8;

  Sector& sector(int64_t number);

  std::unordered_map<int64_t, std::array<Sector, runSectors>> runs_;
  int64_t lastRun_ = -1;
  Sector* last_ = nullptr;
  double read_ = 0;
  double written_ = 0;
  double perBlock_ = 0;
  double hottest_ = 0;
};

/// Counts each active lane, and widens the bins when an offset lies past them.
void addTouches(Touches& touches, const LaneOffsets& offsets);
/// Makes the bins cover exactly this many bytes.
void fitTouches(Touches& touches, int64_t bytes);

} // namespace tilescope::advisor
