#pragma once

#include "core/analysis/thread_values.h"
#include "core/tile/lower/arguments.h"
#include "core/tile/lower/arithmetic.h"
#include "core/tile/lower/lanes.h"
#include "core/tile/lower/packs.h"
#include "core/tile/lower/views.h"

namespace tilescope::tile {

/// The state of one run of `lower`. Its members are defined in lower.cpp and the lower_*.cpp of their section.
class Lowering {
public:
  Lowering(const simt::Kernel& kernel, const Schedule& schedule);
  Program run() &&;

private:
  // The grid.
  void lowerOnGrid();
  void lowerOnResidentBlocks();
  void placeOnDimension(int dimension, std::vector<const Placement*> sharing, ValueId block);
  void placeInBands(const Placement& rows, const Placement& columns, ValueId block);
  LaunchExpr countTiles(const Placement& placement, bool isAlone) const;
  ValueId tileCount(const Placement& placement);
  /// Of the source's grid.
  ValueId gridSize(int dimension);

  // The axes, and each op in turn.
  void placeAxis(const Placement& placement, ValueId position);
  ValueId extentOf(int axis);
  ValueId tileOf(const Placement& placement);
  /// Which lanes lie within the extents of `axes`, and are not padding.
  Lanes inside(simt::AxisSet axes);
  void lowerOps(std::span<const simt::Op> ops);
  void lowerOp(const simt::Op& op);
  Lanes lowerValue(const simt::Op& op);
  /// Lowers the value first, if that has been put off.
  Lanes get(simt::ValueId value);
  void set(simt::ValueId value, Lanes lowered);
  const std::string& nameOf(simt::ValueId value) const { return kernel_.values[value].name; }

  // Control.
  void lowerMaskedIf(const simt::Op& op);
  void lowerScalarIf(const simt::Op& op);
  void lowerScalarFor(const simt::Op& op);
  void lowerMaskedFor(const simt::Op& op);
  void lowerWhile(const simt::Op& op);
  bool runsInRounds(const simt::Op& loop);
  Builder::CountedLoop carriedBy(const simt::Op& loop);
  std::vector<ValueId> lowerIteration(const simt::Op& loop, Lanes counter, const std::vector<ValueId>& carried,
                                      Lanes live);
  void setResults(const simt::Op& op, const std::vector<ValueId>& results);
  simt::AxisSet tiledAxesOf(simt::ValueId value) const { return axes_[value] & lanes_.tiled(); }
  /// `value` in the dtype and shape that `variable` keeps through a loop or a branch.
  ValueId fit(Lanes value, simt::ValueId variable);
  ValueId positiveStep(const simt::Op& loop);
  void underMask(Lanes mask, const std::function<void()>& lower);

  // Sweeps.
  using SweepBody = std::function<std::vector<ValueId>(const std::vector<ValueId>&)>;

  /// Runs `body` for each tile along `axes`. `sinks` are what it lowers; the first have a carried value each.
  std::vector<ValueId> sweep(simt::AxisSet axes, const std::vector<const simt::Op*>& sinks,
                             const std::vector<ValueId>& carried, const SweepBody& body);
  const Placement& outermostOf(simt::AxisSet axes, const simt::Op& sink) const;
  ValueId sweptExtent(int axis, simt::AxisSet closed, const std::vector<const simt::Op*>& sinks);
  /// Lowers what the value is computed from and does not vary along `closed`.
  void hoist(simt::ValueId value, simt::AxisSet closed, std::set<simt::ValueId>& seen);
  bool isAtHand(simt::ValueId value, std::set<simt::ValueId>& seen) const;
  /// The reduction, and those that can share its loop.
  std::vector<const simt::Op*> reducesBeside(const simt::Op& reduction) const;
  void lowerSweptReductions(const simt::Op& first);
  void lowerSweptStores(std::vector<const simt::Op*> stores);
  bool keepsNan(const simt::Op& reduction) const;
  uint64_t identityFor(const simt::Op& reduction) const;
  Lanes termsOf(const simt::Op& reduction);
  ValueId multiplyAdd(const simt::Op& contract, ValueId sum);

  // Memory.
  struct Address {
    int array;
    Lanes index;
    Lanes mask;
  };

  struct ScratchSlice {
    int array;
    ValueId start; ///< Of this tile block's part.
  };

  void allocateScratch();
  ScratchSlice addScratch(const std::string& name, DType dtype, const LaunchExpr& count);
  bool usesOrderedMemory(const simt::Op& op);
  int arrayOf(int buffer);
  Address addressOf(const simt::Op& op, Lanes mask, simt::AxisSet axes);
  /// An operand of an access, in the shape that the ordering rules ask for.
  ValueId accessOperand(const Address& address, Lanes value);
  Lanes accessResult(const Address& address, Op op);
  Lanes gather(const Address& address);
  void scatter(const Address& address, Lanes value);
  Lanes storedValue(const simt::Op& op, size_t operand);
  void lowerLoad(const simt::Op& op);
  void lowerStore(const simt::Op& op);
  void lowerAtomic(const simt::Op& op);

  // Reports.
  void lowerPrint(const simt::Op& op);
  void lowerTrap(const simt::Op& op);

  // Packs.
  void loadPack(const Pack& pack, const Address& address);
  void storePack(const Pack& pack, Lanes mask);

  // Views.
  /// Its shape is then in int64. A view with one dimension is never that long.
  bool isWideView(int buffer) const;
  Op viewAccess(Opcode code, int buffer);
  Lanes loadView(const simt::Op& op);
  void storeView(const simt::Op& op);
  /// Whether the value is zero in padding lanes, as a load is from a view or along a loop axis.
  bool isZeroPadded(simt::ValueId value, simt::AxisSet along) const;

  // Across lanes.
  /// `value` where `mask` holds within the extents of `axes`, and the combiner's identity elsewhere.
  Lanes withIdentity(simt::Opcode combiner, simt::ValueId value, Lanes mask, simt::AxisSet axes,
                     std::optional<uint64_t> identity = {});
  Lanes lowerReduce(const simt::Op& op);
  Lanes lowerScan(const simt::Op& op);
  bool exchangesThroughScratch(const simt::Op& at) const;
  Lanes lowerAt(const simt::Op& op);
  Lanes lowerVote(const simt::Op& op);
  void lowerWarpProduct(const simt::Op& op);

  const simt::Kernel& kernel_;
  const Schedule& schedule_;
  analysis::Facts facts_;
  std::set<int> ordered_;
  std::vector<simt::AxisSet> axes_;
  std::map<int, BufferView> views_;
  analysis::ThreadValues threads_;
  std::map<const simt::Op*, Pack> packs_;
  std::vector<bool> mayBeNan_;
  std::vector<int> uses_;
  /// Values whose one use is to become the next value of their variable. Unnamed, they print inside the `where`.
  std::set<simt::ValueId> merged_;
  bool hasFence_ = false;
  bool combinesLanes_ = false; ///< So the padding of a load may reach a result.
  simt::AxisSet loopAxes_ = 0;
  simt::AxisSet looped_ = 0;
  simt::AxisSet open_ = 0; ///< The looped axes whose loops stand round the place in hand.
  std::set<int> written_;

  struct Definition {
    const simt::Op* op = nullptr;
    const simt::Region* region = nullptr;
  };

  std::vector<Definition> definitions_;

  Program program_;
  Builder builder_{program_};
  LaneBuilder lanes_{builder_, schedule_};
  Arguments arguments_{kernel_, program_, builder_};
  Arithmetic arithmetic_{kernel_, kernel_, facts_, program_, builder_};

  struct AxisState {
    ValueId position = -1; ///< Which tile along the axis.
    Lanes index;
    Lanes inside;
  };

  std::vector<Lanes> values_;
  std::map<int, AxisState> axisStates_;
  std::map<std::vector<ValueId>, ValueId> warpSums_; ///< The matrices that lanes' values were taken from.
  std::map<int, ScratchSlice> scratch_;
  std::map<ScalarType, ScratchSlice> exchangeScratch_;
  bool hasLiveLane_ = false; ///< Within the extents, `mask_` is known to hold somewhere.
  Lanes mask_;               ///< The lanes that control flow has left live; padding lanes may be among them.
};

} // namespace tilescope::tile
