#include "core/advisor/cost/tile_sampler.h"

#include "core/advisor/cost/steering.h"
#include "core/advisor/cost/tile_memory.h"
#include "core/advisor/cost/tile_requests.h"
#include "core/advisor/profile/loaded_values.h"
#include "core/sim/simt/iteration_plan.h"
#include "core/sim/simt/thread_faults.h"
#include "core/sim/tile/substitutes.h"
#include "core/sim/tile/tile_evaluator.h"
#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <utility>

namespace tilescope::advisor {
namespace {

using sim::TileFailure;
using sim::tiles::Elements;
using tile::Op;
using tile::Opcode;
using tile::ValueId;

// A step is one element of one op.
constexpr int64_t sampleSteps = 500'000;   ///< For the inner blocks, if one block takes fewer.
constexpr int64_t shortLoopSteps = 30'000; ///< A loop that takes no more runs in full.
constexpr int64_t costlySteps = 400'000;   ///< A block can afford only a few such iterations.
constexpr int64_t maxSteps = 100'000'000;
constexpr int64_t maxSampledBlocks = 32;
constexpr int64_t inactive = WarpSample::inactive;

class Sampler : public sim::tiles::Evaluator {
public:
  Sampler(const tile::Program& program, const sim::tiles::BoundLaunch& bound, const sim::LazyLaunch& launch,
          const std::stop_token& stop)
      : Evaluator(program, bound), program_(program), bound_(bound), stop_(stop), steering_(findSteering(program)),
        isLoaded_(loadedValues(program, [](const Op& op) { return tile::accessesArray(op.code); })),
        memory_(program, launch), uses_(memory_.memoryCount()) {}

  TileSample sample(const sim::tiles::Outline& outline) && {
    const int64_t blocks = volume(bound_.grid);
    runBlock({0, 1});
    for (const SampledBlock& block :
         sampleInnerBlocks(blocks, std::clamp<int64_t>(sampleSteps / steps_, 1, maxSampledBlocks)))
      runBlock(block);
    if (blocks > 1) runBlock({blocks - 1, 1});

    const auto addBytes = [&](int memory, int64_t size) {
      ArrayProfile array{.buffer = memory, .bytes = size};
      uses_.conclude(array);
      sample_.bytes += static_cast<double>(array.readBytes + array.writtenBytes);
    };
    for (int parameter = 0; parameter < std::ssize(program_.parameters); ++parameter)
      addBytes(parameter, outline.arrayBytes[parameter]);
    for (int at = 0; at < std::ssize(program_.arguments); ++at)
      if (const tile::Argument& plane = program_.arguments[at]; plane.kind == tile::Argument::Kind::Plane)
        addBytes(memory_.memoryOf(at), sim::tiles::elementsOf(bound_.arguments[at]) * byteSize(plane.dtype.scalar));
    sample_.traffic = uses_.traffic();
    return std::move(sample_);
  }

private:
  using Values = std::span<const ValueId>;
  using Loop = LoopView<const Op>;

  /// The steering values that a loop carries, at one iteration, and how far each element moves in an iteration.
  struct Motion {
    std::vector<Elements> values;
    std::vector<Elements> moves;
  };

  void runBlock(const SampledBlock& block) {
    block_ = sim::coordinates(block.number, bound_.grid);
    weight_ = block.weight;
    uses_.beginBlock(block.weight);
    run(program_.region.ops);
  }

  void spend(int64_t steps) {
    steps_ += steps;
    if (steps_ > maxSteps) throw TileFailure{TileFailure::Kind::TooLong, "its loops take too many steps to sample"};
    if (stop_.stop_requested()) throw TileFailure{TileFailure::Kind::Stopped, "stopped"};
  }

  bool steers(const Op& op) const { return !op.results.empty() && steering_.values[op.result()]; }

  void run(std::span<const Op> ops) {
    for (const Op& op : ops) {
      spend(1);
      sample_.ops[&op].runs += weight_;
      if (tile::accessesArray(op.code)) access(op);
      if (tile::isLoop(op.code)) runLoop(op);
      if (op.code == Opcode::If) runBranch(op);
      if (!tile::isPure(op.code) || !steers(op)) continue;
      if (op.code == Opcode::Mma) {
        values_[op.result()] = values_[tile::accumulatorOf(op)];
      } else {
        spend(stepsOf(op));
        compute(op, block_);
      }
    }
  }

  void assign(Values targets, Values sources) {
    std::vector<Elements> copies(targets.size());
    for (size_t at = 0; at < targets.size(); ++at)
      if (steering_.values[targets[at]]) copies[at] = values_[sources[at]];
    for (size_t at = 0; at < targets.size(); ++at) values_[targets[at]] = std::move(copies[at]);
  }

  void runBranch(const Op& op) {
    const BranchView branch(op);
    const bool isTaken = values_[branch.condition()][0] != 0;
    run(branch.arm(isTaken).ops);
    assign(op.results, branch.yielded(isTaken));
  }

  /// False if the loop has ended instead.
  bool iterate(const Loop& loop, int64_t number, double weight) {
    const double outer = std::exchange(weight_, weight_ * weight);
    bool goesOn = true;
    if (loop.isCounted()) {
      goesOn = number < iterationsOf(loop);
      values_[loop.counter()] = {truncateBits(body_.typeOf(loop.counter()).dtype.scalar,
                                              integer(loop.start()) + number * integer(loop.step()))};
    } else {
      run(loop.beforeExit());
      goesOn = values_[loop.condition()][0] != 0;
    }
    if (goesOn) {
      run(loop.isCounted() ? std::span(loop.body().ops) : loop.afterExit());
      assign(loop.carried(), loop.next());
    }
    weight_ = outer;
    return goesOn;
  }

  int64_t iterationsOf(const Loop& loop) const {
    const LaunchInteger length = LaunchInteger{integer(loop.end())} - integer(loop.start());
    return length <= 0 ? 0
                       : static_cast<int64_t>(std::min<LaunchInteger>(
                             (length - 1) / std::max<int64_t>(integer(loop.step()), 1) + 1, INT32_MAX));
  }

  void runLoop(const Op& op) {
    const Loop loop(op);
    assign(loop.carried(), loop.initial());
    constexpr int64_t observed = 2;
    Motion motion{carriedBy(loop)};
    int64_t number = 0;
    int64_t iterationSteps = 0;
    bool goesOn = true;
    for (; goesOn && number < observed; ++number) {
      const int64_t before = steps_;
      goesOn = iterate(loop, number, 1);
      iterationSteps = steps_ - before;
      observe(loop, motion);
    }
    // The last iteration always runs, since it is often partial.
    const int64_t left =
        !goesOn ? 0 : (loop.isCounted() ? iterationsOf(loop) - observed : iterationsToGo(loop, motion)) - 1;
    const bool isCostly = iterationSteps > costlySteps;
    if (left >= sim::fewestToSample(isCostly) && left * iterationSteps > shortLoopSteps) {
      for (const auto [sampled, weight] : sim::planIterations(observed, left, isCostly)) {
        advance(loop, motion, sampled - observed);
        iterate(loop, sampled, static_cast<double>(weight));
      }
      advance(loop, motion, left);
      number += left;
    }
    while (goesOn) goesOn = iterate(loop, number++, 1);
    assign(op.results, loop.leaving());
  }

  std::vector<Elements> carriedBy(const Loop& loop) const {
    std::vector<Elements> carried;
    for (const ValueId value : loop.carried()) carried.push_back(values_[value]);
    return carried;
  }

  /// Only integers that have always moved by the same amount are taken to go on moving.
  void observe(const Loop& loop, Motion& motion) const {
    const bool isFirst = motion.moves.empty();
    const std::vector<Elements> before = std::exchange(motion.values, carriedBy(loop));
    motion.moves.resize(before.size());
    for (size_t at = 0; at < before.size(); ++at) {
      const ScalarType type = body_.typeOf(loop.carried()[at]).dtype.scalar;
      Elements& moves = motion.moves[at];
      moves.resize(before[at].size());
      for (size_t lane = 0; lane < moves.size() && isInteger(type); ++lane) {
        const uint64_t move = truncateBits(type, motion.values[at][lane] - before[at][lane]);
        moves[lane] = isFirst || move == moves[lane] ? move : 0;
      }
    }
  }

  void advance(const Loop& loop, const Motion& motion, int64_t iterations) {
    for (size_t at = 0; at < motion.moves.size(); ++at) {
      const ValueId carried = loop.carried()[at];
      for (size_t lane = 0; lane < motion.moves[at].size(); ++lane)
        if (const uint64_t move = motion.moves[at][lane]; move != 0)
          values_[carried][lane] =
              truncateBits(body_.typeOf(carried).dtype.scalar, motion.values[at][lane] + move * iterations);
    }
  }

  /// Of a while loop, by a search for the first iteration whose test fails; 0 if that cannot be foreseen.
  int64_t iterationsToGo(const Loop& loop, const Motion& motion) {
    if (!std::ranges::all_of(loop.beforeExit(), tile::isPure, &Op::code)) return 0;
    const double weight = std::exchange(weight_, 0);
    const auto goesOnAfter = [&](int64_t iterations) {
      advance(loop, motion, iterations);
      run(loop.beforeExit());
      return values_[loop.condition()][0] != 0;
    };
    int64_t low = 0, high = 2;
    while (high <= INT32_MAX && goesOnAfter(high)) low = std::exchange(high, 2 * high);
    const bool isLong = low > 0 && high <= INT32_MAX;
    while (isLong && high - low > 1) (goesOnAfter((low + high) / 2) ? low : high) = (low + high) / 2;
    advance(loop, motion, 0);
    weight_ = weight;
    return isLong ? high : 0;
  }

  /// For each lane, in bytes from the start of its memory.
  std::vector<int64_t> offsetsOf(const Op& op) {
    const sim::tiles::BoundArgument& array = bound_.arguments[op.target];
    std::vector<int64_t> offsets;
    if (tile::accessesTile(op.code)) {
      offsets = tileOffsets(op);
    } else {
      const tile::ElementAccessView access(op);
      const bool isWide = body_.typeOf(access.index()).dtype.scalar == ScalarType::I64;
      const uint64_t* mask = access.mask() ? spread(op, op.operands.size() - 1, access.index()) : nullptr;
      offsets.reserve(sizeOf(access.index()));
      for (const uint64_t bits : values_[access.index()]) {
        const int64_t index = isWide ? static_cast<int64_t>(bits) : static_cast<int32_t>(bits);
        const bool isActive = (mask == nullptr || mask[offsets.size()] != 0) && index >= 0 && index < array.shape[0];
        offsets.push_back(isActive ? index * array.strides[0] : inactive);
      }
    }
    const int bytes = byteSize(program_.arguments[op.target].dtype.scalar);
    for (int64_t& offset : offsets) offset = offset < 0 ? inactive : (array.offset + offset) * bytes;
    return offsets;
  }

  void access(const Op& op) {
    const bool isWhole = tile::accessesTile(op.code);
    const ValueId lanes = isWhole ? tile::TileAccessView(op).tile() : tile::ElementAccessView(op).index();
    const std::vector<int64_t> offsets = offsetsOf(op);
    spend(std::ssize(offsets));
    const AccessKind kind = tile::isAtomic(op.code)      ? AccessKind::Atomic
                            : tile::writesArray(op.code) ? AccessKind::Store
                                                         : AccessKind::Load;
    const auto addressing =
        isWhole ? std::span(op.operands).subspan(op.code == Opcode::Store ? 1 : 0) : std::span(&lanes, 1);
    const bool isIndirect = std::ranges::any_of(addressing, [&](ValueId value) { return isLoaded_[value]; });
    std::optional<LaneOrder>& order = orders_[&op];
    if (!order)
      order = laneOrderOf(offsets, shapeOf(lanes), byteSize(program_.arguments[op.target].dtype.scalar), isWhole);
    const int laneBytes = byteSize(program_.arguments[op.target].dtype.scalar) * order.value_or(LaneOrder{}).vector;
    const std::vector<LaneOffsets> requests = requestsOf(offsets, shapeOf(lanes), order.value_or(LaneOrder{}));
    const double before = uses_.clock();
    for (const LaneOffsets& request : requests)
      uses_.note({memory_.memoryOf(op.target), kind, laneBytes, isIndirect}, request, weight_);
    TileSample::OpCount& count = sample_.ops[&op];
    count.requests += weight_ * static_cast<double>(requests.size());
    const bool isCachedIndex = steers(op) && !program_.arguments[op.target].ordered && uses_.clock() < before + 0.5;
    if (!requests.empty() && !isCachedIndex) count.waitedRuns += weight_;
    if (steers(op) || (kind != AccessKind::Load && steering_.arrays[op.target])) transfer(op, lanes, offsets);
  }

  void transfer(const Op& op, ValueId lanes, const std::vector<int64_t>& offsets) {
    const tile::DType dtype = program_.arguments[op.target].dtype;
    const uint64_t* given = tile::writesArray(op.code) ? spread(op, op.code == Opcode::Store ? 0 : 1, lanes) : nullptr;
    const uint64_t* desired = op.code == Opcode::AtomicCas ? spread(op, 2, lanes) : nullptr;
    Elements old(offsets.size());
    spend(4 * std::ssize(offsets));
    for (size_t lane = 0; lane < offsets.size(); ++lane) {
      if (offsets[lane] == inactive) continue;
      old[lane] = memory_.read(op.target, offsets[lane]);
      if (given == nullptr || (desired != nullptr && old[lane] != given[lane])) continue;
      uint64_t next = desired != nullptr ? desired[lane] : given[lane];
      if (op.code == Opcode::Atomic)
        sim::tiles::Elementwise{op.combiner, dtype, dtype}.apply(&old[lane], &next, &next, 1);
      memory_.write(op.target, offsets[lane], next);
    }
    if (!op.results.empty()) values_[op.result()] = std::move(old);
  }

  const tile::Program& program_;
  const sim::tiles::BoundLaunch& bound_;
  const std::stop_token& stop_;
  const Steering steering_;
  const std::vector<bool> isLoaded_;
  TileMemory memory_;
  ArrayUse uses_;
  std::unordered_map<const Op*, std::optional<LaneOrder>> orders_;
  TileSample sample_;
  Dim3 block_{};
  double weight_ = 1;
  int64_t steps_ = 1;
};

} // namespace

TileSample sampleTiles(const tile::Program& program, const sim::tiles::BoundLaunch& bound,
                       const sim::LazyLaunch& launch, const sim::tiles::Outline& outline, const std::stop_token& stop) {
  return Sampler(program, bound, launch, stop).sample(outline);
}

} // namespace tilescope::advisor
