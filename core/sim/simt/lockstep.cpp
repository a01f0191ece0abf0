#include "core/sim/simt/lockstep.h"

#include "core/sim/simt/thread_arithmetic.h"

#include <algorithm>
#include <utility>

namespace tilescope::sim {
namespace {

using simt::Opcode;
using State = Thread::State;

int warpsOf(const std::vector<Thread*>& group) {
  int warps = 0;
  int last = -1;
  for (const Thread* thread : group)
    warps += std::exchange(last, thread->number / warpSize) != thread->number / warpSize;
  return warps;
}

} // namespace

Lockstep::Lockstep(const simt::Kernel& kernel, const LazyLaunch& launch, LockstepOptions options)
    : launch_(launch.launch), options_(std::move(options)),
      threadOptions_{.lazyArrays = &launch.arrays, .findsRaces = false, .observer = options_.observer},
      block_(kernel, launch_, threadOptions_, none_), sampler_(block_.program, options_.skipsBeyond) {}

bool Lockstep::runBlock(const Dim3& index, const Watcher& watcher) {
  block_.begin(index, steps_);
  sampler_.beginBlock(steps_);
  try {
    Group all;
    for (Thread& thread : block_.threads) {
      steps_ += block_.start(thread);
      all.push_back(&thread);
    }
    enqueue(0, all);
    while (!ready_.empty() || !waiting_.empty()) {
      if (ready_.empty()) {
        if (!block_.release()) throw InternalError("some threads are waiting at a barrier that is never released");
        resume(watcher);
        continue;
      }
      auto next = ready_.extract(ready_.begin());
      runGroup(next.key(), next.mapped(), watcher);
    }
  } catch (const Halt&) {
    return false;
  }
  return true;
}

std::string Lockstep::ending() { return block_.faults.ending(); }

/// Runs the group until it parts, waits, or is no longer the furthest behind.
void Lockstep::runGroup(uint32_t pc, const Group& group, const Watcher& watcher) {
  const std::vector<Instruction>& instructions = block_.program.instructions;
  const uint32_t limit = ready_.empty() ? static_cast<uint32_t>(instructions.size()) : ready_.begin()->first;
  const int warps = warpsOf(group);
  while (pc < limit) {
    const Instruction& instruction = instructions[pc];
    if (simt::synchronises(instruction.code)) return wait(pc, group, watcher);
    if (instruction.code == Opcode::Yield) {
      steps_ += std::ssize(group);
      if (steps_ > options_.maxSteps) block_.faults.tooLong(pc, std::to_string(options_.maxSteps) + " steps");
      // A block that skips iterations is known to be making progress.
      if (!sampler_.hasSkipped()) block_.limitSteps(steps_, pc);
      if (options_.stop.stop_requested()) block_.faults.stopped();
      if (instruction.target <= pc) sampler_.endIteration(pc, group, steps_);
      pc = instruction.target;
      continue;
    }
    execute(pc, group);
    issue(pc, group, warps, watcher);
    if (instruction.code == Opcode::Trap)
      block_.faults.trapped(block_.order.access(group.front()->number, pc), instruction.op->text);
    if (instruction.code != Opcode::If) {
      ++pc;
      continue;
    }
    const auto taken =
        std::ranges::count_if(group, [&](Thread* each) { return each->registers[instruction.in[0]].bits; });
    if (taken < std::ssize(group)) sampler_.jumpFrom(pc);
    if (taken > 0 && taken < std::ssize(group)) return split(pc, group);
    pc = taken > 0 ? pc + 1 : instruction.target;
  }
  enqueue(pc, group);
}

void Lockstep::execute(uint32_t pc, const Group& group) {
  const Instruction instruction = block_.program.instructions[pc];
  if (options_.uncomputed.contains(instruction.op)) {
    for (const Thread* thread : group) thread->registers[instruction.out] = {};
  } else if (simt::isLaneLocal(instruction.code)) {
    const auto [a, b, c, unused] = instruction.in;
    for (const Thread* thread : group) {
      Register* const registers = thread->registers;
      registers[instruction.out] = compute(instruction, registers[a], registers[b], registers[c], undefinedAt(pc));
    }
  } else if (simt::accessesMemory(instruction.code)) {
    for (Thread* thread : group) {
      thread->pc = pc;
      block_.memory.access(*thread);
    }
  }
}

void Lockstep::split(uint32_t pc, const Group& group) {
  const Instruction& branch = block_.program.instructions[pc];
  std::array<Group, 2> ways;
  for (Thread* thread : group) ways[thread->registers[branch.in[0]].bits != 0].push_back(thread);
  enqueue(branch.target, ways[0]);
  enqueue(pc + 1, ways[1]);
}

void Lockstep::wait(uint32_t pc, const Group& group, const Watcher& watcher) {
  for (Thread* thread : group) {
    thread->pc = pc;
    thread->state = State::Waiting;
  }
  waiting_.insert(waiting_.end(), group.begin(), group.end());
  if (simt::info(block_.program.instructions[pc].code).effect == simt::Effect::BlockSync) return;
  // Lanes that have all met go on at once, so that they rejoin those which skipped the op.
  int last = -1;
  for (const Thread* thread : group)
    if (const int warp = thread->number / warpSize; std::exchange(last, warp) != warp) block_.warp(warp).release();
  resume(watcher);
}

/// Takes up the waiting threads that have been released.
void Lockstep::resume(const Watcher& watcher) {
  std::map<uint32_t, Group> released;
  std::erase_if(waiting_, [&](Thread* thread) {
    if (thread->state == State::Ready) released[thread->pc].push_back(thread);
    return thread->state == State::Ready;
  });
  for (auto& [next, group] : released) {
    std::ranges::sort(group);
    issue(next - 1, group, warpsOf(group), watcher);
    enqueue(next, group);
  }
}

void Lockstep::issue(uint32_t pc, const Group& group, int warps, const Watcher& watcher) {
  steps_ += std::ssize(group);
  if (!watcher({pc, group, warps, sampler_.weight()})) throw Halt{};
}

void Lockstep::enqueue(uint32_t pc, const Group& group) {
  if (pc >= block_.program.instructions.size()) {
    for (Thread* thread : group) block_.exit(*thread);
    return;
  }
  Group& there = ready_[pc];
  Group joined(there.size() + group.size());
  std::ranges::merge(there, group, joined.begin());
  there = std::move(joined);
}

} // namespace tilescope::sim
