#pragma once

#include "core/advisor/profile/request.h"

#include <span>
#include <unordered_map>

namespace tilescope::advisor {

struct SampledBlock {
  int64_t number = 0;
  double weight = 1; ///< How many blocks it stands for.
};

/// The blocks that stand for all but the first and the last of a grid, which are often special. Each of up to `wanted`
/// is drawn from its own stretch.
std::vector<SampledBlock> sampleInnerBlocks(int64_t blocks, int64_t wanted);

/// Which sectors of some global arrays the requests of a run have touched. A weight is how many requests one stands
/// for.
class ArrayUse {
public:
  struct Access {
    int array = 0;
    AccessKind kind = AccessKind::Load;
    int laneBytes = 4;       ///< All in one sector.
    bool isIndirect = false; ///< Its addresses come from loaded data.
    double keptShare = 1;    ///< How many of its requests the compiler leaves.
  };

  explicit ArrayUse(size_t arrays) : arrays_(arrays) {}

  void beginBlock(double weight);
  void note(const Access& access, const LaneOffsets& offsets, double weight);
  /// Grows whenever the block touches a sector for the first time.
  double clock() const { return clock_ + skipped_; }
  /// Sets the distinct bytes of the array `buffer`, none past its own `bytes`.
  void conclude(ArrayProfile& array);
  /// Once every array is concluded.
  Traffic traffic() const { return traffic_; }

private:
  struct Sector {
    float touchedAt = 0; ///< By the clock of the last block.
    uint32_t lastBlock : 30 = 0;
    uint32_t isRead : 1 = 0;
    uint32_t isWritten : 1 = 0;
  };

  /// Of atomics.
  struct Turns {
    double all = 0;
    double ofLastBlock = 0;
    uint32_t lastBlock = 0;

    /// Returns the pairs that they make with those of other blocks.
    double add(double turns, uint32_t block);
  };

  static constexpr int64_t runSectors = 8;

  struct Array {
    std::unordered_map<int64_t, std::array<Sector, runSectors>> runs;
    std::unordered_map<int64_t, Turns> lines;
    int64_t lastRun = -1;
    Sector* last = nullptr;
    double read = 0;
    double written = 0;
    double perBlock = 0;
    /// The part of `read` that was at loaded addresses, by how far those were spread within a block.
    std::array<double, Traffic::distances> indirect{};
    // The same for the current block alone, and the least and the greatest of those addresses:
    double blockIndirect = 0;
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;

    Sector& sector(int64_t number);
    void endBlock();
  };

  void touch(const Access& access, int64_t number, double weight);
  void noteAtomics(Array& array, std::span<const int64_t> sorted, double weight);

  std::vector<Array> arrays_;
  Traffic traffic_;
  uint32_t block_ = 0;
  double blockWeight_ = 1;
  double lastWeight_ = 0;
  double clock_ = 0;   ///< The distinct sectors that the block has touched.
  double skipped_ = 0; ///< Those of the iterations that the current one stands for, which lie beyond it.
  Turns turns_;
  double pairs_ = 0;
  double pairsOnOneLine_ = 0;
};

/// Counts each active lane, and widens the bins when an offset lies past them.
void addTouches(Touches& touches, const LaneOffsets& offsets);
/// Makes the bins cover exactly this many bytes.
void fitTouches(Touches& touches, int64_t bytes);

} // namespace tilescope::advisor
