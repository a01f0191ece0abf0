#include "core/advisor/cost/tile_cost.h"

#include "core/advisor/cost/hindrances.h"
#include "core/advisor/cost/launcher_cost.h"
#include "core/advisor/cost/tile_registers.h"
#include "core/advisor/cost/tile_work.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

constexpr int registerFile = 65536;
constexpr int maxRegisters = 255;
/// What tileiras gives a thread besides its share of the tiles.
constexpr int baseRegisters = 26;
/// For reductions and changes of layout.
constexpr int64_t usualSharedBytes = 8192;

// The instructions that are left of each kind of work, fitted to timings.
constexpr double perOffset = 0.25;
constexpr double perGather = 2;
constexpr double perVector = 2;
constexpr double perShuffle = 2;
constexpr double perExtractedWord = 1.25;
constexpr double perPermutedWord = 2;
constexpr double wavefrontsPerCoreOperand = 1.7;
constexpr double barriersPerSync = 2;
/// Of a wait, in a loop whose next loads are under way.
constexpr double unhiddenShare = 0.3;
/// Of the instructions on values that do not fit the registers, those that go to local memory.
constexpr double spilledShare = 0.1;
/// Of the tensor cores' peak.
constexpr double tensorEfficiency = 0.92;

Work workOf(const TileWork& tiles, const TileSample& sample, double excessRegisters) {
  const double moved = tiles.permuted * perPermutedWord + tiles.extracted * perExtractedWord;
  const double instructions = tiles.floats + tiles.integers + tiles.offsets * perOffset + tiles.gathers * perGather +
                              tiles.vectors * perVector + tiles.shuffles * perShuffle + moved + tiles.coreFmas;
  const double spills = excessRegisters * instructions * spilledShare;
  return {.flops = tiles.flops,
          .tensorFlops = tiles.tensorFlops,
          .bytes = sample.bytes,
          .instructions = instructions + spills,
          .slowInstructions = tiles.slow,
          .doubleInstructions = tiles.doubles,
          .tensorWork = tiles.tensorWork / tensorEfficiency,
          .wavefronts = tiles.shuffles + moved + tiles.coreOperands * wavefrontsPerCoreOperand +
                        tiles.stagedBytes / (bankCount * bankBytes) + spills,
          .waits = tiles.waits + tiles.pipelinedWaits * unhiddenShare,
          .barriers = tiles.barriers + tiles.syncs * barriersPerSync,
          .traffic = sample.traffic};
}

TileCost costOf(const tile::Program& program, const TileSample& sample, int64_t blocks, const Gpu& gpu) {
  const TileWork tiles = tileWorkOf(program, sample);
  const int warps = warpsOf(program), threads = warps * warpSize;
  TileCost cost{.registers = baseRegisters + static_cast<int>(heldBytes(program) / bankBytes / threads),
                .registerLimit = std::min(maxRegisters, registerFile / threads / program.occupancy.value_or(1))};
  // Left to itself, tileiras gives an MMA all the registers that it can.
  const bool takesAll = tiles.stagedBytes > 0 && !program.occupancy;
  const Occupancy occupancy =
      occupancyOf(gpu, threads, takesAll ? cost.registerLimit : std::min(cost.registers, cost.registerLimit), 0);
  cost.occupancy = occupancy.fraction;
  const double excess = std::max(0.0, 1 - static_cast<double>(cost.registerLimit) / cost.registers);
  cost.prediction = predict(workOf(tiles, sample, excess),
                            {static_cast<double>(blocks), warps, std::max(occupancy.blocks, 1), usualSharedBytes}, gpu);
  cost.hindrance = findHindrance(program, sample, tiles, cost);
  return cost;
}

} // namespace

tl::expected<TileCost, std::string> predictTiles(const tile::Program& program, const sim::LazyLaunch& launch,
                                                 const Gpu& gpu, const std::stop_token& stop) {
  try {
    const Launched launched = launchOn(gpu, program, launch);
    if (volume(launched.bound.grid) == 0) return tl::make_unexpected("the launch is empty");
    TileCost cost =
        costOf(launched.program, sampleTiles(launched.program, launched.bound, launch, launched.outline, stop),
               volume(launched.bound.grid), gpu);
    if (launched.otherSeconds > cost.prediction.seconds / 2)
      cost.hindrance = Hindrance{
          {}, "the launcher runs further kernels to prepare its arrays, which a launch of this size does not repay"};
    cost.prediction.seconds += launched.otherSeconds;
    return cost;
  } catch (const sim::TileFailure& failure) {
    return tl::unexpected(failure.message);
  }
}

} // namespace tilescope::advisor
