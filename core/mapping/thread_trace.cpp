#include "core/mapping/thread_trace.h"

#include "core/base/walk.h"
#include "core/mapping/origins.h"
#include "core/sim/simt/lockstep.h"
#include "core/sim/simt/thread_observer.h"
#include "core/simt/fragments.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_map>
#include <utility>

namespace tilescope::mapping {
namespace {

using sim::Instruction;
using sim::Thread;
using simt::Opcode;

// A trace within these limits takes about a second and 150 MB.
constexpr int64_t maxSteps = 60'000'000;
constexpr size_t maxAccesses = 3'000'000;
constexpr size_t maxNodes = 10'000'000;
constexpr int64_t mostBlocks = 4096;

/// The node of the last store to each byte of one memory.
class Shadow {
public:
  NodeId& at(int64_t byte) {
    if (std::exchange(lastNumber_, byte / pageBytes) != byte / pageBytes) last_ = pages_[lastNumber_].data();
    return last_[byte % pageBytes];
  }

private:
  static constexpr int64_t pageBytes = 256;

  std::unordered_map<int64_t, std::array<NodeId, pageBytes>> pages_;
  int64_t lastNumber_ = -1;
  NodeId* last_ = nullptr;
};

/// Where an instruction stands among the branches and loops.
struct Place {
  int branch = -1;   ///< The number of the innermost branch or loop test that decides whether it runs.
  int ownBranch = 0; ///< Its own number, if it is one.
  int loops = 0;
};

std::vector<Place> placesOf(const std::vector<Instruction>& instructions) {
  std::vector<Place> places(instructions.size());
  int branches = 0;
  for (uint32_t pc = 0; pc < instructions.size(); ++pc) {
    const Instruction& instruction = instructions[pc];
    if (instruction.code == Opcode::Yield)
      for (uint32_t inner = instruction.target; inner <= pc; ++inner) ++places[inner].loops;
    if (instruction.code != Opcode::If) continue;
    const Instruction& lastOfArm = instructions[instruction.target - 1];
    const bool hasElse = lastOfArm.code == Opcode::Yield && lastOfArm.op == instruction.op;
    const uint32_t end = hasElse ? std::max(lastOfArm.target, instruction.target) : instruction.target;
    for (uint32_t inner = pc + 1; inner < end; ++inner) places[inner].branch = branches;
    places[pc].ownBranch = branches++;
  }
  return places;
}

class Tracer : sim::ThreadObserver {
public:
  /// An iteration of a loop ends a phase if the loop lies within fewer than `phaseLoops` others.
  Tracer(const simt::Kernel& kernel, const sim::LazyLaunch& launch, int phaseLoops, const std::stop_token& stop)
      : kernel_(kernel), run_(kernel, launch, {.maxSteps = maxSteps, .stop = stop, .observer = this}),
        places_(placesOf(instructions_)), phaseLoops_(phaseLoops),
        mapping_{.kernel = kernel.name, .grid = launch.launch.grid, .blockShape = launch.launch.block},
        registerCount_(run_.program().registers.size()),
        branchCount_(std::ranges::count(instructions_, Opcode::If, &Instruction::code)) {
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) addArray(buffer);
    for (const Instruction& instruction : instructions_)
      mapping_.linesOfSites.push_back(simt::accessesMemory(instruction.code) ? userLines(instruction.op->origins)
                                                                             : std::vector<int>());
    shadows_.resize(mapping_.arrays.size() + kernel.buffers.size());
  }

  Mapping run(int64_t blocks) && {
    for (int64_t number = 0; number < blocks && runBlock(sim::coordinates(number, mapping_.grid));) ++number;
    if (isCutShort_)
      mapping_.caveats.push_back(fmt::format("The launch is long, so the trace ends in block {} of {}.",
                                             mapping_.blocks.size(), volume(mapping_.grid)));
    else if (!run_.ending().empty())
      mapping_.caveats.push_back("At these sizes the trace ends early: " + run_.ending() + ".");
    else if (blocks < volume(mapping_.grid))
      mapping_.caveats.push_back(fmt::format("Only the first {} blocks are traced.", blocks));
    mapping_.isCutShort = !mapping_.caveats.empty();
    if (std::ranges::count(instructions_, Opcode::GridBarrier, &Instruction::code) > 0)
      mapping_.caveats.emplace_back("Blocks are traced in turn, so some dependences across grid barriers are missing.");
    return std::move(mapping_);
  }

  int deepestAccess() const {
    int deepest = 0;
    for (size_t pc = 0; pc < places_.size(); ++pc)
      if (simt::accessesMemory(instructions_[pc].code)) deepest = std::max(deepest, places_[pc].loops);
    return deepest;
  }

private:
  static constexpr int none = -1;

  void addArray(int number) {
    const simt::Buffer& buffer = kernel_.buffers[number];
    std::vector<Array>& arrays = mapping_.arrays;
    if (buffer.space == simt::MemorySpace::Local) return arrayOfBuffer_.push_back(none);
    const auto same =
        buffer.parameter < 0 ? arrays.end() : std::ranges::find(arrays, buffer.parameter, &Array::parameter);
    arrayOfBuffer_.push_back(static_cast<int>(same - arrays.begin()));
    if (same != arrays.end()) return;
    int narrowest = 8;
    for (const Instruction& instruction : instructions_)
      if (simt::accessesMemory(instruction.code) && std::cmp_equal(instruction.target, number))
        narrowest = std::min(narrowest, byteSize(instruction.type));
    const int bytes = buffer.element == ScalarType::I8 ? narrowest : byteSize(buffer.element);
    arrays.push_back({buffer.name, number, buffer.parameter, bytes, buffer.parameter < 0 ? buffer.bytes / bytes : 0});
  }

  Shadow& shadowOf(size_t buffer) {
    return shadows_[arrayOfBuffer_[buffer] != none ? arrayOfBuffer_[buffer] : mapping_.arrays.size() + buffer];
  }

  Origin* originsOf(const Thread& thread) { return &registers_[thread.number * registerCount_]; }

  NodeId& guardOf(const Thread& thread, int branch) { return guards_[thread.number * branchCount_ + branch]; }

  /// What decided that the thread runs this instruction.
  NodeId guardAt(const Thread& thread, uint32_t pc) {
    return places_[pc].branch == none ? 0 : guardOf(thread, places_[pc].branch);
  }

  bool runBlock(const Dim3& index) {
    registers_.assign(volume(mapping_.blockShape) * registerCount_, 0);
    guards_.assign(volume(mapping_.blockShape) * branchCount_, 0);
    for (size_t buffer = 0; buffer < kernel_.buffers.size(); ++buffer)
      if (kernel_.buffers[buffer].parameter < 0) shadowOf(buffer) = {};
    mapping_.blocks.push_back({index, mapping_.accesses.size()});
    endsPhase_ = true;
    const bool isWhole = run_.runBlock(index, [this](const sim::Issue& issue) {
      see(issue);
      isCutShort_ = mapping_.accesses.size() > maxAccesses || mapping_.flow.size() > maxNodes;
      return !isCutShort_;
    });
    isCutShort_ = isCutShort_ || (!isWhole && run_.steps() > maxSteps);
    mapping_.blocks.back().endAccess = mapping_.accesses.size();
    return isWhole;
  }

  void see(const sim::Issue& issue) {
    const Instruction& instruction = instructions_[issue.pc];
    const Opcode code = instruction.code;
    if (simt::isLaneLocal(code)) return compute(issue, instruction);
    if (simt::accessesMemory(code)) {
      for (const Thread* thread : issue.threads) access(*thread, issue.pc);
      return;
    }
    if (code == Opcode::If) return branch(issue, instruction);
    if (code == Opcode::ActiveMask)
      for (const Thread* thread : issue.threads) originsOf(*thread)[instruction.out] = 0;
    if (code == Opcode::BarrierCount) vote(issue.threads, instruction.in[0], instruction.out);
    if (code == Opcode::Ballot || code == Opcode::WarpMma) inEachWarp(issue.threads, instruction);
    if (simt::info(code).effect == simt::Effect::BlockSync && !mapping_.blocks.back().phases.empty())
      endsPhase_ = mapping_.blocks.back().phases.back().endsAtBarrier = true;
  }

  void compute(const sim::Issue& issue, const Instruction& instruction) {
    // The results of a branch or a loop leave it by moves.
    const bool isMove = instruction.code == Opcode::Bitcast;
    for (const Thread* thread : issue.threads) {
      Origin* const origins = originsOf(*thread);
      const Origin result = origins_.ofResult(instruction, thread->registers, origins);
      origins[instruction.out] = isMove ? origins_.guarded(result, guardAt(*thread, issue.pc)) : result;
    }
  }

  void branch(const sim::Issue& issue, const Instruction& test) {
    for (const Thread* thread : issue.threads)
      guardOf(*thread, places_[issue.pc].ownBranch) =
          origins_.join(originsOf(*thread)[test.in[0]], guardAt(*thread, issue.pc));
    if (test.op->code != Opcode::If && places_[issue.pc].loops <= phaseLoops_) endsPhase_ = true;
  }

  void inEachWarp(std::span<Thread* const> threads, const Instruction& instruction) {
    while (!threads.empty()) {
      const auto isInWarp = [&](const Thread* one) { return one->number / warpSize == threads[0]->number / warpSize; };
      const auto lanes = threads.first(std::ranges::partition_point(threads, isInWarp) - threads.begin());
      if (instruction.code == Opcode::Ballot)
        vote(lanes, instruction.in[1], instruction.out);
      else if (lanes.size() == warpSize)
        multiply(lanes, instruction);
      threads = threads.subspan(lanes.size());
    }
  }

  void vote(std::span<Thread* const> threads, uint32_t votes, uint32_t out) {
    NodeId all = 0;
    for (const Thread* thread : threads) all = origins_.join(all, originsOf(*thread)[votes]);
    for (const Thread* thread : threads) originsOf(*thread)[out] = all;
  }

  void multiply(std::span<Thread* const> lanes, const Instruction& mma) {
    const auto [a, b, c] = simt::productOf(*mma.op, mma.type, static_cast<int>(lanes[0]->registers[mma.in[1]].bits));
    const auto rowsOf = [&](const simt::Fragment& factor, size_t first) {
      std::vector<NodeId> rows(factor.rows);
      for (int lane = 0; lane < warpSize; ++lane)
        for (int at = 0; at < std::ssize(factor.values); ++at) {
          NodeId& row = rows[factor.positionOf(lane, at) / factor.columns];
          row = origins_.join(row, originsOf(*lanes[lane])[mma.in[3] + first + at]);
        }
      return rows;
    };
    const std::vector<NodeId> left = rowsOf(a, 0), right = rowsOf(b, a.values.size());
    for (int lane = 0; lane < warpSize; ++lane)
      for (int at = 0; at < std::ssize(c.values); ++at) {
        const int position = c.positionOf(lane, at);
        Origin* const origins = originsOf(*lanes[lane]);
        origins[mma.out + at] = origins_.join(origins_.join(left[position / c.columns], right[position % c.columns]),
                                              origins[mma.in[3] + a.values.size() + b.values.size() + at]);
      }
  }

  void seeResult(Thread& /*thread*/, const Instruction& /*instruction*/, uint32_t /*pc*/) override {}

  void seeShuffle(const Thread& receiver, const Instruction& receiving, const Thread& sender,
                  const Instruction& sending) override {
    Origin* const origins = originsOf(receiver);
    origins[receiving.out] =
        origins_.guarded(originsOf(sender)[sending.in[1]], origins_.whole(origins[receiving.in[2]]));
  }

  void access(const Thread& thread, uint32_t pc) {
    const Instruction& instruction = instructions_[pc];
    Origin* const origins = originsOf(thread);
    const auto element = sim::elementOf(instruction, thread);
    if (!element) {
      if (instruction.code != Opcode::Store)
        std::fill_n(origins + instruction.out, instruction.width, origins[instruction.in[1]]);
      return;
    }
    const NodeId steering = origins_.join(origins[instruction.in[0]], origins[instruction.in[1]]);
    const int size = byteSize(instruction.type);
    const simt::Buffer& buffer = kernel_.buffers[instruction.target];
    int64_t offset = *element * size + (buffer.space == simt::MemorySpace::Local ? thread.number * buffer.bytes : 0);
    for (int at = 0; at < instruction.width; ++at, offset += size) {
      Origin value = instruction.code == Opcode::Load ? 0 : origins[instruction.in[2] + at];
      if (instruction.code == Opcode::AtomicCas) value = origins_.join(value, origins[instruction.in[3]]);
      if (instruction.code != Opcode::Store) origins[instruction.out + at] = load(thread, pc, offset, steering);
      if (instruction.code == Opcode::Load) continue;
      if (instruction.code == Opcode::Atomic || instruction.code == Opcode::AtomicCas)
        value = origins_.join(value, origins[instruction.out]);
      store(thread, pc, offset, origins_.guarded(value, origins_.join(steering, guardAt(thread, pc))));
    }
  }

  Origin load(const Thread& thread, uint32_t pc, int64_t offset, NodeId steering) {
    const int size = byteSize(instructions_[pc].type);
    Shadow& shadow = shadowOf(instructions_[pc].target);
    Origins::Bytes bytes{};
    for (int at = 0; at < size; ++at) bytes[at] = shadow.at(offset + at);
    record(thread, pc, offset, false, bytes);
    return origins_.guarded(origins_.ofBytes(bytes, size), steering);
  }

  void store(const Thread& thread, uint32_t pc, int64_t offset, Origin value) {
    Origins::Bytes bytes = origins_.bytesOf(value);
    record(thread, pc, offset, true, bytes);
    Shadow& shadow = shadowOf(instructions_[pc].target);
    for (int at = 0, size = byteSize(instructions_[pc].type); at < size; ++at) shadow.at(offset + at) = bytes[at];
  }

  /// Adds an access for each element that the bytes lie in, and puts its node in their place.
  void record(const Thread& thread, uint32_t pc, int64_t offset, bool writes, Origins::Bytes& bytes) {
    const int number = arrayOfBuffer_[instructions_[pc].target];
    if (number == none) return;
    Array& array = mapping_.arrays[number];
    const uint16_t phase = enterPhase(pc, array, writes);
    const Origins::Bytes sources = bytes;
    for (int at = 0, size = byteSize(instructions_[pc].type); at < size; ++at) {
      // Elements have a power of two of bytes.
      if (at > 0 && sources[at] == sources[at - 1] && ((offset + at) & (array.elementBytes - 1)) != 0) {
        bytes[at] = bytes[at - 1];
        continue;
      }
      const int64_t element = std::min<int64_t>((offset + at) / array.elementBytes, INT32_MAX);
      array.elements = std::max(array.elements, element + 1);
      bytes[at] = mapping_.flow.addAccess(mapping_.accesses.size(), sources[at]);
      mapping_.accesses.push_back({static_cast<int32_t>(element), bytes[at], pc, static_cast<uint16_t>(number), phase,
                                   static_cast<uint16_t>(thread.number), writes});
    }
  }

  uint16_t enterPhase(uint32_t pc, Array& array, bool writes) {
    std::vector<Phase>& phases = mapping_.blocks.back().phases;
    // Straight-line code has two phases: its loads, and its stores.
    const bool storesResult = writes && !array.isShared() && !simt::isAtomic(instructions_[pc].code);
    const bool beginsStores = storesResult && (places_[pc].loops == 0 || phaseLoops_ == 0) && !hasStoredResult_;
    const bool begins = (std::exchange(endsPhase_, false) || beginsStores) && phases.size() < UINT16_MAX;
    if (begins) phases.emplace_back();
    hasStoredResult_ = storesResult || (hasStoredResult_ && !begins);
    if (std::exchange(lastAccess_, pc) != pc || begins) {
      addLines(phases.back().lines, mapping_.linesOfSites[pc]);
      addLines(array.lines, mapping_.linesOfSites[pc]);
    }
    (writes ? array.isWritten : array.isRead) = true;
    return phases.size() - 1;
  }

  const simt::Kernel& kernel_;
  sim::Lockstep run_;
  const std::vector<Instruction>& instructions_ = run_.program().instructions;
  const std::vector<Place> places_;
  const int phaseLoops_;
  Mapping mapping_;
  Origins origins_{mapping_.flow};
  std::vector<int> arrayOfBuffer_;
  std::vector<Shadow> shadows_; ///< For each array, and then for each buffer of local memory.
  const size_t registerCount_;
  const size_t branchCount_;
  std::vector<Origin> registers_; ///< For each thread in turn, as are the guards.
  std::vector<NodeId> guards_;
  uint32_t lastAccess_ = 0;
  bool endsPhase_ = false;
  bool hasStoredResult_ = false; ///< In this phase.
  bool isCutShort_ = false;
};

/// Barriers divide a block into phases. Without enough of them its outer loops do, or the loops within those, if they
/// run only once as a grid-stride loop may.
int phaseLoopsOf(const simt::Kernel& kernel, const sim::LazyLaunch& launch, const std::stop_token& stop) {
  const auto isBarrier = [](const simt::Op& op) { return simt::info(op.code).effect == simt::Effect::BlockSync; };
  const auto hasBarrier = [&](const simt::Op& op) { return anyWithin(op, isBarrier); };
  for (int loops = std::ranges::any_of(kernel.region.ops, hasBarrier) ? 0 : 1;; ++loops) {
    Tracer tracer(kernel, launch, loops, stop);
    if (loops >= tracer.deepestAccess()) return loops;
    const Mapping first = std::move(tracer).run(1);
    if (first.blocks.front().phases.size() > 2 || stop.stop_requested()) return loops;
  }
}

} // namespace

Mapping traceThreads(const simt::Kernel& kernel, const sim::LazyLaunch& launch, const std::stop_token& stop) {
  return Tracer(kernel, launch, phaseLoopsOf(kernel, launch, stop), stop)
      .run(std::min(volume(launch.launch.grid), mostBlocks));
}

} // namespace tilescope::mapping
