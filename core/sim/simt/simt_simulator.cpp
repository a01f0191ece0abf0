#include "core/sim/simt/simt_simulator.h"

#include "core/sim/launch/printed.h"
#include "core/sim/launch/random.h"
#include "core/sim/simt/thread_arithmetic.h"
#include "core/sim/simt/thread_block.h"
#include "core/sim/simt/thread_observer.h"
#include "core/sim/simt/thread_watch.h"
#include "core/simt/marks.h"

#include <bit>
#include <numeric>
#include <utility>

namespace tilescope::sim {
namespace {

using simt::Opcode;
using State = Thread::State;

constexpr int64_t stepsBetweenPolls = 1 << 20;
/// How long a run goes on after an undefined value, in search of the race behind it.
constexpr int64_t stepsAfterUndefined = 8 * stepsBetweenPolls;

std::vector<uint32_t> inOrder(int64_t count, uint32_t order) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (order == 1) std::ranges::reverse(numbers);
  if (order > 1)
    for (int64_t at = count - 1; at > 0; --at) std::swap(numbers[at], numbers[randomBits(order, at) % (at + 1)]);
  return numbers;
}

class Simulator {
public:
  Simulator(const simt::Kernel& kernel, Launch& launch, const ThreadOptions& options, const Overwrites& foreseen)
      : launch_(launch), options_(options), block_(kernel, launch, options, foreseen),
        watch_(kernel, program_, options), turns_(inOrder(volume(launch.block), options.order)),
        ran_(program_.instructions.size()), maxSteps_(options.maxSteps) {}

  ThreadRun run() {
    try {
      runGrid();
    } catch (const Halt&) { // NOLINT(bugprone-empty-catch): the faults hold the reason.
    }
    ThreadRun run{.steps = steps_, .hasCloseBranch = hasCloseBranch_};
    for (size_t pc = 0; pc < ran_.size(); ++pc) {
      run.opsRun += std::popcount(ran_[pc]);
      run.ops += program_.instructions[pc].code == Opcode::If ? 2 : 1;
    }
    watch_.conclude(ran_, run);
    faults_.conclude(run);
    memory_.conclude(run);
    return run;
  }

  ThreadMemory& memory() { return memory_; }

private:
  void runGrid() {
    if (std::ranges::min(launch_.grid) <= 0) return;
    if (!options_.onlyBlocks.empty()) {
      for (const Dim3& block : options_.onlyBlocks) runBlock(block);
      return passGridBarriers();
    }
    if (std::ranges::max(launch_.grid) > maxBlocks || launch_.grid[0] * launch_.grid[1] > maxBlocks / launch_.grid[2])
      faults_.tooLong(0, std::to_string(maxBlocks) + " blocks");
    const int64_t share = options_.maxSteps / volume(launch_.grid);
    if (options_.sharesSteps) pace_ = share / 2;
    for (const uint32_t block : inOrder(volume(launch_.grid), options_.order)) {
      pace_ += share;
      runBlock(coordinates(block, launch_.grid));
    }
    passGridBarriers();
  }

  void passGridBarriers() {
    while (!suspended_.empty()) {
      const Access first = suspended_.front().barrier;
      for (const ThreadBlock::Suspended& block : suspended_)
        if (block.barrier.pc != first.pc) faults_.deadlock(first, block.barrier);
      order_.gridBarrier();
      for (ThreadBlock::Suspended& block : std::exchange(suspended_, {})) {
        block_.resume(std::move(block), steps_);
        runToEndOrGridBarrier();
      }
    }
  }

  void runBlock(const Dim3& index) {
    block_.begin(index, steps_);
    runToEndOrGridBarrier();
  }

  void runToEndOrGridBarrier() {
    do {
      if (auto waiting = block_.suspend()) return suspended_.push_back(std::move(*waiting));
      for (const uint32_t number : turns_)
        if (block_.threads[number].state == State::Ready) advance(block_.threads[number]);
    } while (block_.release());
  }

  /// Runs the thread until it must wait for others, or exits.
  void advance(Thread& thread) {
    if (thread.frame < 0) steps_ += block_.start(thread);
    const Instruction* const instructions = program_.instructions.data();
    const auto end = static_cast<uint32_t>(program_.instructions.size());
    Register* const registers = thread.registers;
    uint8_t* const ran = ran_.data();
    const ThreadWatch::Kind* const watched = watch_.kinds();
    uint32_t pc = thread.pc;
    int64_t steps = 1;
    for (; pc < end; ++steps) {
      const Instruction& instruction = instructions[pc];
      const Register& first = registers[instruction.in[0]];
      const Opcode code = instruction.code;
      ran[pc] |= code == Opcode::If && first.bits == 0 ? 2 : 1;
      if (simt::isLaneLocal(code)) {
        const Register& second = registers[instruction.in[1]];
        Register& result = registers[instruction.out];
        result = compute(instruction, first, second, registers[instruction.in[2]], undefinedAt(pc));
        if (watched[pc] != ThreadWatch::Kind::None) {
          if (options_.observer != nullptr)
            options_.observer->seeResult(thread, instruction, pc);
          else
            watch_.seeResult(pc, first, second, result);
        }
        if (simt::compares(code)) thread.lastWork = pc;
        ++pc;
      } else if (code == Opcode::If) {
        if (first.taint != 0) steer(thread, pc, first.taint);
        pc = first.bits != 0 ? pc + 1 : instruction.target;
      } else if (code == Opcode::Yield) {
        if (steps > stepsBetweenPolls) spend(std::exchange(steps, 0), pc);
        pc = instruction.target;
      } else if (simt::accessesMemory(code) && !instruction.gathers) {
        if (watched[pc] != ThreadWatch::Kind::None) watch_.seeAccess(pc, registers);
        thread.lastWork = thread.pc = pc++;
        memory_.access(thread);
      } else if (code == Opcode::Fence) {
        if (simt::markOf(*instruction.op) == simt::Mark::None)
          order_.fence(thread.number);
        else
          memory_.passCopyMark(thread, *instruction.op);
        ++pc;
      } else if (code == Opcode::Print || code == Opcode::Trap) {
        report(thread, pc++);
      } else {
        break;
      }
    }
    thread.pc = pc;
    thread.state = State::Waiting;
    hasCloseBranch_ = hasCloseBranch_ || thread.path != 0;
    if (pc == end) block_.exit(thread);
    spend(steps, pc);
  }

  void report(const Thread& thread, uint32_t pc) {
    const Instruction& instruction = program_.instructions[pc];
    hasCloseBranch_ = hasCloseBranch_ || thread.path != 0;
    if (instruction.code == Opcode::Trap) faults_.trapped(order_.access(thread.number, pc), instruction.op->text);
    std::vector<uint64_t> integers;
    for (const Register& printed : std::span(thread.registers + instruction.in[0], instruction.width)) {
      if (isUndefined(printed.taint)) faults_.undefined(order_.access(thread.number, pc), printed.taint, "printf");
      integers.push_back(printed.bits);
    }
    notePrint(launch_.printed, instruction.op->text, integers);
  }

  void steer(Thread& thread, uint32_t pc, Taint taint) {
    if (isUndefined(taint)) faults_.undefined(order_.access(thread.number, pc), taint, "a branch condition");
    thread.path = closeCall;
  }

  void spend(int64_t steps, uint32_t pc) {
    steps_ += steps;
    if (faults_.sawUndefined()) maxSteps_ = std::min(maxSteps_, steps_ + stepsAfterUndefined);
    if (steps_ > maxSteps_ || (options_.sharesSteps && steps_ > pace_))
      faults_.tooLong(pc, std::to_string(options_.maxSteps) + " steps");
    block_.limitSteps(steps_, pc);
    if (steps_ < nextPoll_) return;
    nextPoll_ = steps_ + stepsBetweenPolls;
    if (options_.stop.stop_requested()) faults_.stopped();
  }

  Launch& launch_;
  const ThreadOptions& options_;
  ThreadBlock block_;
  const ThreadProgram& program_ = block_.program;
  ThreadOrder& order_ = block_.order;
  Faults& faults_ = block_.faults;
  ThreadMemory& memory_ = block_.memory;
  ThreadWatch watch_;
  std::vector<ThreadBlock::Suspended> suspended_;
  std::vector<uint32_t> turns_;
  std::vector<uint8_t> ran_; ///< A bit for each way that a thread has left the instruction.
  int64_t maxSteps_;
  int64_t pace_ = 0; ///< The steps that the blocks begun so far may take, if they share them.
  int64_t steps_ = 0;
  int64_t nextPoll_ = 0;
  bool hasCloseBranch_ = false;
};

} // namespace

bool readsAbsentLane(const ThreadRun& run) {
  return run.outcome == ThreadRun::Outcome::Undefined && simt::isShuffle(run.faults.front().first.op->code);
}

ThreadRun runThreads(const simt::Kernel& kernel, Launch& launch, const ThreadOptions& options) {
  if (launch.arguments.size() != kernel.parameters.size() || !isBlockShape(launch.block))
    throw InternalError("the launch does not match the parameters of the kernel " + kernel.name);
  Overwrites foreseen;
  int64_t firstSteps = 0;
  {
    Simulator first(kernel, launch, options, foreseen);
    ThreadRun run = first.run();
    if (!run.finished() || first.memory().overwrites().empty()) return run;
    first.memory().undo();
    foreseen = first.memory().overwrites();
    firstSteps = run.steps;
  }
  ThreadRun run = Simulator(kernel, launch, options, foreseen).run();
  run.steps += firstSteps;
  return run;
}

} // namespace tilescope::sim
