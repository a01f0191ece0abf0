#include "core/advisor/profile/profiler.h"

#include "core/advisor/profile/array_use.h"
#include "core/advisor/profile/op_costs.h"
#include "core/advisor/profile/shared_loads.h"
#include "core/sim/inference/influences.h"
#include "core/sim/launch/random.h"
#include "core/sim/simt/lockstep.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using simt::MemorySpace;

/// A sample of blocks takes about this many steps, if one block takes fewer.
constexpr int64_t sampleSteps = 8'000'000;
constexpr int64_t maxSampledBlocks = 256;
constexpr int64_t maxSteps = 250'000'000;
constexpr size_t requestsKept = 96;
constexpr int widestAccess = 16;

/// Counters that fractions of a request can be added to.
struct Tally {
  void add(const Counters& cost, double weight) {
    requests += weight;
    lanes += weight * static_cast<double>(cost.lanes);
    bytes += weight * static_cast<double>(cost.bytes);
    transactions += weight * static_cast<double>(cost.transactions);
    ideal += weight * static_cast<double>(cost.idealTransactions);
  }

  Counters rounded() const {
    return {std::llround(requests), std::llround(lanes), std::llround(bytes), std::llround(transactions),
            std::llround(ideal)};
  }

  double requests = 0;
  double lanes = 0;
  double bytes = 0;
  double transactions = 0;
  double ideal = 0;
  double misaligned = 0;
  uint64_t seen = 0; ///< Requests that really ran.
  int64_t sampleLanes = 0;
};

void addToTotals(MemoryTotals& totals, const AccessProfile& access) {
  const auto add = [&](int64_t& requests, int64_t& transactions) {
    requests += access.counters.requests;
    transactions += access.counters.transactions;
  };
  if (access.space == MemorySpace::Global) {
    if (access.kind == AccessKind::Load) add(totals.loadRequests, totals.loadSectors);
    if (access.kind == AccessKind::Store) add(totals.storeRequests, totals.storeSectors);
    if (access.kind == AccessKind::Atomic) add(totals.atomicRequests, totals.atomicSectors);
  } else if (access.space == MemorySpace::Shared && access.kind != AccessKind::Atomic) {
    if (access.kind == AccessKind::Load) add(totals.sharedLoadRequests, totals.sharedLoadWavefronts);
    if (access.kind == AccessKind::Store) add(totals.sharedStoreRequests, totals.sharedStoreWavefronts);
    totals.bankConflicts += access.counters.transactions - access.counters.idealTransactions;
  }
}

class Profiler {
public:
  Profiler(const simt::Kernel& kernel, const sim::LazyLaunch& lazy, const std::stop_token& stop, int64_t exactSteps)
      : kernel_(kernel), lazy_(lazy), stop_(stop), blocks_(volume(lazy.launch.grid)), exactSteps_(exactSteps),
        run_(kernel, lazy,
             {maxSteps, exactSteps / std::max<int64_t>(blocks_, 1), stop, sim::Influences(kernel).opsOnData()}),
        instructions_(run_.program().instructions), costs_(opCosts(kernel, run_.program())),
        accessAt_(instructions_.size(), -1), uses_(kernel.buffers.size()) {
    std::map<std::pair<int, int>, int> lines;
    for (size_t pc = 0; pc < instructions_.size(); ++pc) {
      const sim::Instruction& instruction = instructions_[pc];
      if (simt::accessesMemory(instruction.code)) accessAt_[pc] = accessFor(instruction);
      const SourceRange range = instruction.op != nullptr ? userRange(instruction.op->origins) : SourceRange();
      const auto [line, isNew] = lines.try_emplace({range.file, range.line}, lines.size());
      if (isNew) seen_.lines.push_back({range});
      lineAt_.push_back(line->second);
    }
    tallies_.resize(profile_.accesses.size());
  }

  Observation run() && {
    profile_.isComplete = blocks_ <= 0 || runBlocks();
    concludeArrays();
    concludeAccesses();
    concludeLaunch();
    seen_.isThorough = !profile_.isSampled || exactSteps_ >= thoroughSteps || run_.steps() >= sampleSteps;
    return std::move(seen_);
  }

private:
  int accessFor(const sim::Instruction& instruction) {
    const simt::Buffer& buffer = kernel_.buffers[instruction.target];
    if (buffer.space == MemorySpace::Local) return -1;
    AccessProfile access{.range = userRange(instruction.op->origins),
                         .buffer = static_cast<int>(instruction.target),
                         .array = buffer.name,
                         .space = buffer.space,
                         .kind = kindOf(*instruction.op),
                         .laneBytes = std::min(byteSize(instruction.type) * instruction.width, widestAccess),
                         .touches = {byteSize(buffer.element)}};
    const auto [found, isNew] =
        numbers_.try_emplace({access.range.file, access.range.line, access.range.column, access.range.endLine,
                              access.range.endColumn, access.buffer, static_cast<int>(access.kind), access.laneBytes},
                             static_cast<int>(profile_.accesses.size()));
    if (isNew) {
      profile_.accesses.push_back(std::move(access));
      seen_.accesses.push_back({instruction.op});
    }
    return found->second;
  }

  /// Blocks that take very long leave time for only one besides the first.
  bool runBlocks() {
    if (!runBlock(0, 1)) return false;
    const int64_t cost = std::max<int64_t>(run_.steps(), 1);
    const bool runsAll = !run_.hasSkipped() && blocks_ <= exactSteps_ / cost;
    if (!runsAll && cost > sampleSteps && blocks_ > 2) {
      // Only the last block shows where an array ends whose length was not given.
      const bool needsLast = std::ranges::any_of(lazy_.arrays, [](const auto& array) { return !array.second.bytes; });
      return runBlock(blocks_ / 2, static_cast<double>(blocks_ - (needsLast ? 2 : 1))) &&
             (!needsLast || runBlock(blocks_ - 1, 1));
    }
    const int64_t wanted = std::clamp<int64_t>(std::min(sampleSteps, exactSteps_) / cost, 1, maxSampledBlocks);
    for (const auto [number, weight] : sampleInnerBlocks(blocks_, runsAll ? blocks_ : wanted))
      if (!runBlock(number, weight)) return false;
    return blocks_ == 1 || runBlock(blocks_ - 1, 1);
  }

  bool runBlock(int64_t number, double weight) {
    if (stop_.stop_requested()) return false;
    ++profile_.blocksRun;
    uses_.beginBlock(weight);
    sharedLoads_.forget();
    block_ = sim::coordinates(number, lazy_.launch.grid);
    const int64_t stepsBefore = run_.steps();
    const bool ended = run_.runBlock(block_, [&](const sim::Issue& issue) {
      watchLine(issue, issue.weight * weight);
      return true;
    });
    seen_.threadSteps += static_cast<double>(run_.steps() - stepsBefore) * weight;
    return ended;
  }

  /// Gives the issue's line whatever it adds to the work.
  void watchLine(const sim::Issue& issue, double weight) {
    const Work& work = profile_.work;
    LineWork& line = seen_.lines[lineAt_[issue.pc]];
    const LineWork before{{}, work.flops, work.instructions, work.wavefronts, work.waits, work.barriers};
    watch(issue, weight);
    line.flops += work.flops - before.flops;
    line.instructions += work.instructions - before.instructions;
    line.wavefronts += work.wavefronts - before.wavefronts;
    line.waits += work.waits - before.waits;
    line.barriers += work.barriers - before.barriers;
  }

  void watch(const sim::Issue& issue, double weight) {
    const OpCost& cost = costs_[issue.pc];
    const double threads = weight * static_cast<double>(issue.threads.size());
    Work& work = profile_.work;
    work.flops += cost.flops * threads;
    work.doubleFlops += cost.isDouble ? cost.flops * threads : 0;
    work.tensorFlops += cost.isTensor ? cost.flops * threads : 0;
    work.instructions += cost.instructions * weight * issue.warps;
    work.slowInstructions += cost.slowInstructions * weight * issue.warps;
    work.doubleInstructions += cost.isDouble ? cost.instructions * weight * issue.warps : 0;
    work.tensorWork += cost.tensorWork * threads;
    work.wavefronts += cost.shuffles * weight * issue.warps;
    work.waits += cost.waits * weight * issue.warps;
    work.barriers += cost.barriers * weight * issue.warps;
    seen_.threadSteps += threads - threads / issue.weight;
    if (cost.barriers > 0) sharedLoads_.forget();
    if (accessAt_[issue.pc] < 0) return;

    const sim::Instruction& instruction = instructions_[issue.pc];
    const int size = byteSize(instruction.type);
    const auto first = cost.mayMerge ? sim::elementOf(instruction, *issue.threads.front()) : std::nullopt;
    const auto kept = first ? sharedLoads_.note(instruction.target, *first * size) : SharedLoads::Kept::Whole;
    if (kept != SharedLoads::Kept::Whole) work.instructions -= weight * issue.warps;
    for (size_t at = 0; at < issue.threads.size();) {
      const int warp = issue.threads[at]->number / warpSize;
      LaneOffsets offsets;
      offsets.fill(WarpSample::inactive);
      for (; at < issue.threads.size() && issue.threads[at]->number / warpSize == warp; ++at)
        if (const auto element = sim::elementOf(instruction, *issue.threads[at]))
          offsets[issue.threads[at]->number % warpSize] = *element * size;
      request(accessAt_[issue.pc], warp, offsets, weight, cost, kept);
    }
  }

  void request(int number, int warp, const LaneOffsets& offsets, double weight, const OpCost& op,
               SharedLoads::Kept left) {
    AccessProfile& access = profile_.accesses[number];
    const Counters cost = costOf(access.space, access.kind, access.laneBytes, offsets);
    if (cost.requests == 0) return;
    Tally& tally = tallies_[number];
    tally.add(cost, weight);
    addTouches(access.touches, offsets);
    if (!access.sample || std::pair(cost.transactions, cost.lanes) >
                              std::pair<int64_t, int64_t>(access.sample->transactions, tally.sampleLanes)) {
      access.sample = {block_, warp, offsets, static_cast<int>(cost.transactions),
                       static_cast<int>(cost.idealTransactions)};
      tally.sampleLanes = cost.lanes;
    }
    ++tally.seen;
    if (access.space != MemorySpace::Shared) {
      uses_.note({access.buffer, access.kind, access.laneBytes, op.isIndirect, op.keptShare}, offsets, weight);
      if (cost.transactions > cost.idealTransactions && strideOf(offsets) == access.laneBytes)
        tally.misaligned += weight;
      return;
    }
    if (access.kind == AccessKind::Atomic)
      profile_.work.sharedAtomics += weight * static_cast<double>(cost.transactions * cost.lanes * access.laneBytes) /
                                     static_cast<double>(cost.bytes);
    else
      profile_.work.wavefronts += weight * op.keptShare * SharedLoads::wavefrontsOf(left, cost);
    std::vector<LaneOffsets>& kept = seen_.accesses[number].requests;
    if (kept.size() < requestsKept)
      kept.push_back(offsets);
    else if (const uint64_t place = sim::randomBits(0, tally.seen) % tally.seen; place < requestsKept)
      kept[place] = offsets;
  }

  int64_t bytesOf(int number) {
    const simt::Buffer& buffer = kernel_.buffers[number];
    const int64_t reach = run_.memory().reachOf(number);
    if (buffer.isDynamic) return lazy_.hasOpenSharedBytes ? reach : lazy_.launch.sharedBytes;
    if (buffer.parameter < 0) return buffer.bytes;
    const auto lazy = lazy_.arrays.find(buffer.parameter);
    return lazy != lazy_.arrays.end() ? lazy->second.bytes.value_or(reach)
                                      : std::ssize(lazy_.launch.arguments[buffer.parameter].memory);
  }

  void concludeArrays() {
    profile_.dynamicSharedBytes = lazy_.launch.sharedBytes;
    for (int number = 0; number < std::ssize(kernel_.buffers); ++number) {
      const simt::Buffer& buffer = kernel_.buffers[number];
      if (buffer.space == MemorySpace::Local) continue;
      ArrayProfile& array = profile_.arrays.emplace_back(
          ArrayProfile{number, buffer.name, buffer.space, byteSize(buffer.element), bytesOf(number)});
      if (buffer.isDynamic) profile_.dynamicSharedBytes = array.bytes;
      uses_.conclude(array);
      profile_.work.bytes += static_cast<double>(array.readBytes + array.writtenBytes);
    }
    profile_.work.traffic = uses_.traffic();
  }

  void concludeAccesses() {
    Counters global;
    for (size_t number = 0; number < tallies_.size(); ++number) {
      AccessProfile& access = profile_.accesses[number];
      ArrayProfile& array = *std::ranges::find(profile_.arrays, access.buffer, &ArrayProfile::buffer);
      access.counters = tallies_[number].rounded();
      access.isMisaligned =
          access.space == MemorySpace::Global && 2 * tallies_[number].misaligned > tallies_[number].requests;
      if (access.sample) access.laneStride = strideOf(access.sample->offsets);
      fitTouches(access.touches, array.bytes);
      array.accessedBytes += access.counters.lanes * access.laneBytes;
      addToTotals(profile_.totals, access);
      if (access.space == MemorySpace::Global && access.kind != AccessKind::Atomic) global += access.counters;
    }
    profile_.totals.coalescing = global.efficiency();
  }

  void concludeLaunch() {
    const sim::Launch& launch = lazy_.launch;
    sim::Launch shown{launch.grid, launch.block, profile_.dynamicSharedBytes};
    for (const sim::Argument& argument : launch.arguments) shown.arguments.push_back({argument.bits});
    profile_.launch = sim::describeLaunch(kernel_.parameters, shown);
    profile_.grid = launch.grid;
    profile_.block = launch.block;
    profile_.isSampled = profile_.isComplete && (profile_.blocksRun < blocks_ || run_.hasSkipped());
    profile_.method = "counted in simulation";
    if (profile_.isSampled)
      profile_.method = fmt::format("sampled: scaled from {} of {} blocks{} in simulation", profile_.blocksRun, blocks_,
                                    run_.hasSkipped() ? " and some iterations of their long loops" : "");
    if (!profile_.isComplete)
      profile_.method += ", until the simulation ended early" + (run_.ending().empty() ? "" : ": " + run_.ending());
  }

  const simt::Kernel& kernel_;
  const sim::LazyLaunch& lazy_;
  const std::stop_token& stop_;
  int64_t blocks_;
  int64_t exactSteps_;
  sim::Lockstep run_;
  const std::vector<sim::Instruction>& instructions_;
  std::vector<OpCost> costs_;
  std::vector<int> accessAt_; ///< For each instruction, its place among the accesses, or -1.
  std::vector<int> lineAt_;   ///< And among the lines.
  std::map<std::array<int, 8>, int> numbers_;
  ArrayUse uses_;
  SharedLoads sharedLoads_;
  std::vector<Tally> tallies_;
  Dim3 block_{};
  Observation seen_;
  Profile& profile_ = seen_.profile;
};

} // namespace

AccessKind kindOf(const simt::Op& access) {
  if (simt::isAtomic(access.code)) return AccessKind::Atomic;
  return access.code == simt::Opcode::Load ? AccessKind::Load : AccessKind::Store;
}

bool isTooLarge(const Observation& seen, int64_t steps) {
  constexpr int64_t maxWrittenElements = 16'000'000;
  constexpr int64_t maxBytes = int64_t{512} << 20;
  int64_t written = 0;
  int64_t bytes = 0;
  for (const ArrayProfile& array : seen.profile.arrays) {
    written += array.writtenBytes / array.elementBytes;
    bytes += array.bytes;
  }
  const double blocksMayTake = static_cast<double>(sim::maxBlockSteps) * static_cast<double>(volume(seen.profile.grid));
  return seen.profile.isComplete && (seen.threadSteps > std::min(static_cast<double>(steps), blocksMayTake) ||
                                     written > maxWrittenElements || bytes > maxBytes);
}

Observation observe(const simt::Kernel& kernel, const sim::LazyLaunch& launch, const std::stop_token& stop,
                    int64_t exactSteps) {
  return Profiler(kernel, launch, stop, exactSteps).run();
}

} // namespace tilescope::advisor
