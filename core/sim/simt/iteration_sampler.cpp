#include "core/sim/simt/iteration_sampler.h"

#include "core/sim/simt/thread_arithmetic.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tilescope::sim {
namespace {

using simt::Opcode;

constexpr int iterationsObserved = 3;
/// A block can afford only a few iterations of this many steps.
constexpr double costlySteps = 1'000'000;
/// The last iterations always run: the gap gives their number only to within one or two.
constexpr int64_t iterationsKept = 3;

int64_t difference(int64_t left, int64_t right) {
  return static_cast<int64_t>(static_cast<uint64_t>(left) - static_cast<uint64_t>(right));
}

/// Whether an iteration does nothing to a register but add to it. A stage number that wraps around after some
/// iterations looks the same at first.
bool isOnlyAddedTo(uint32_t carried, std::span<const Instruction> body) {
  std::map<uint32_t, bool> isSum{{carried, true}};
  std::set<uint32_t> awaitsArm;
  for (const Instruction& each : body) {
    const auto has = [&](int operand) { return isSum.contains(each.in[operand]) && isSum[each.in[operand]]; };
    const bool copies = each.code == Opcode::Bitcast || each.code == Opcode::SExt || each.code == Opcode::ZExt ||
                        each.code == Opcode::Trunc;
    const bool isOne = each.code == Opcode::Select ? has(1) && has(2)
                       : each.code == Opcode::Add  ? has(0) || has(1)
                                                   : (copies || each.code == Opcode::Sub) && has(0);
    // Each arm of a branch writes its results.
    const bool endsArm = each.code == Opcode::Bitcast && each.op->code == Opcode::Yield;
    const bool endsSecondArm = awaitsArm.erase(each.out) > 0 && endsArm;
    if (endsArm && !endsSecondArm) awaitsArm.insert(each.out);
    isSum[each.out] = isOne && (!endsSecondArm || isSum[each.out]);
  }
  return isSum[carried];
}

} // namespace

IterationSampler::IterationSampler(const ThreadProgram& program, int64_t skipsBeyond)
    : skipsBeyond_(skipsBeyond), loopAt_(program.instructions.size(), -1) {
  const std::vector<Instruction>& instructions = program.instructions;
  for (uint32_t end = 0; end < instructions.size(); ++end) {
    const Instruction& back = instructions[end];
    if (back.code != Opcode::Yield || back.target > end) continue;
    Loop loop;
    uint32_t test = 0;
    for (uint32_t pc = back.target; pc < end; ++pc) {
      const Instruction& instruction = instructions[pc];
      if (instruction.code == Opcode::If && instruction.target == end + 1)
        test = pc;
      else if (instruction.op == back.op && (instruction.code == Opcode::Bitcast || instruction.code == Opcode::Add))
        loop.carried.push_back(instruction.out);
    }
    if (test == 0) continue;
    const std::span body(&instructions[back.target], &back);
    std::erase_if(loop.carried, [&](uint32_t carried) { return !isOnlyAddedTo(carried, body); });
    loop.comparison = instructions[test - 1];
    if (simt::info(loop.comparison.code).signature != simt::Signature::IntCompare && loop.comparison.code != Opcode::Ne)
      continue;
    if (loop.comparison.out != instructions[test].in[0]) continue;
    loopAt_[test] = loopAt_[end] = static_cast<int>(loops_.size());
    loops_.push_back(std::move(loop));
  }
}

void IterationSampler::jumpFrom(uint32_t pc) {
  if (loopAt_[pc] < 0) return;
  Loop& loop = loops_[loopAt_[pc]];
  loop.iterations = 0;
  loop.plan.clear();
  setWeight(loop, 1);
}

void IterationSampler::endIteration(uint32_t pc, std::span<Thread* const> threads, int64_t steps) {
  if (loopAt_[pc] < 0 || skipsBeyond_ == INT64_MAX) return;
  Loop& loop = loops_[loopAt_[pc]];
  setWeight(loop, 1);
  if (loop.iterations < iterationsObserved) {
    observe(loop, threads);
    const auto iterationSteps = static_cast<double>(steps - std::exchange(loop.stepsAtLastIteration, steps));
    if (++loop.iterations < iterationsObserved) return;
    const int64_t left = iterationsToGo(loop) - iterationsKept;
    const double projected = static_cast<double>(steps - blockStart_) + iterationSteps * static_cast<double>(left);
    const bool isCostly = iterationSteps > costlySteps;
    if (left < fewestToSample(isCostly) || projected <= static_cast<double>(skipsBeyond_)) return;
    loop.next = iterationsObserved;
    loop.plan = planIterations(loop.next, left, isCostly);
    loop.plan.push_back({loop.next + left, 1});
    std::ranges::reverse(loop.plan);
  }
  if (!loop.plan.empty() && threads.size() * (loop.carried.size() + 1) == loop.moves.size()) skip(loop, threads);
}

void IterationSampler::observe(Loop& loop, std::span<Thread* const> threads) {
  const size_t count = threads.size() * (loop.carried.size() + 1);
  if (loop.last.size() != count) loop.iterations = 0;
  loop.last.resize(count);
  loop.moves.resize(count);
  size_t at = 0;
  const auto note = [&](int64_t value) {
    const int64_t move = difference(value, std::exchange(loop.last[at], value));
    loop.moves[at] = loop.iterations < 2 || move == loop.moves[at] ? move : 0;
    ++at;
  };
  for (const Thread* thread : threads) {
    for (const uint32_t carried : loop.carried) note(static_cast<int64_t>(thread->registers[carried].bits));
    const auto side = [&](int number) {
      return asSigned(thread->registers[loop.comparison.in[number]], loop.comparison.unusedBits);
    };
    note(difference(side(1), side(0)));
  }
}

/// The fewest over the threads; 0 unless every gap closes evenly.
int64_t IterationSampler::iterationsToGo(const Loop& loop) {
  if (std::cmp_equal(std::ranges::count(std::span(loop.moves).first(loop.carried.size()), 0), loop.carried.size()))
    return 0;
  int64_t fewest = INT32_MAX;
  for (size_t at = loop.carried.size(); at < loop.last.size(); at += loop.carried.size() + 1) {
    if (loop.moves[at] == 0 || loop.last[at] == INT64_MIN) return 0;
    fewest = std::min(fewest, -(loop.last[at] / loop.moves[at]));
  }
  return fewest;
}

void IterationSampler::skip(Loop& loop, std::span<Thread* const> threads) {
  const SampledIteration sample = loop.plan.back();
  loop.plan.pop_back();
  const int64_t skipped = sample.number - std::exchange(loop.next, sample.number + 1);
  size_t at = 0;
  for (const Thread* thread : threads) {
    for (const uint32_t carried : loop.carried) {
      uint64_t& bits = thread->registers[carried].bits;
      const uint64_t moved = bits + static_cast<uint64_t>(loop.moves[at++]) * static_cast<uint64_t>(skipped);
      // Registers do not know their type. One that fits 32 bits and passes zero is taken to have 32.
      bits = bits <= UINT32_MAX && static_cast<int64_t>(moved) < 0 ? moved & UINT32_MAX : moved;
    }
    ++at;
  }
  setWeight(loop, sample.weight);
  hasSkipped_ = true;
}

void IterationSampler::setWeight(Loop& loop, int64_t weight) {
  if (weight != loop.weight)
    weight_ = weight_ / static_cast<double>(std::exchange(loop.weight, weight)) * static_cast<double>(weight);
}

} // namespace tilescope::sim
