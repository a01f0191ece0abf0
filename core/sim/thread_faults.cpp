#include "core/sim/thread_faults.h"

#include <fmt/core.h>

namespace tilescope::sim {
namespace {

using simt::Opcode;
using Outcome = ThreadRun::Outcome;

constexpr size_t maxRacesReported = 8;

std::string positionName(int64_t number, const Dim3& shape) {
  const Dim3 at = coordinates(number, shape);
  if (shape[2] > 1) return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
  return shape[1] > 1 ? fmt::format("({}, {})", at[0], at[1]) : std::to_string(at[0]);
}

} // namespace

Dim3 coordinates(int64_t number, const Dim3& shape) {
  return {number % shape[0], number / shape[0] % shape[1], number / shape[0] / shape[1]};
}

SourceRange Faults::rangeOf(uint32_t pc) const {
  // Moves, jumps and the insides of prelude functions have no place in the source; what follows them does.
  for (; pc < program_.instructions.size(); ++pc)
    if (const SourceRange range = userRange(program_.instructions[pc].op->origins); range.line != 0) return range;
  return kernel_.range;
}

std::string Faults::atLine(uint32_t pc) const { return fmt::format("at line {}", rangeOf(pc).line); }

std::string Faults::threadName(ThreadId thread) const {
  return fmt::format("thread {} of block {}", positionName(thread % maxBlockThreads, launch_.block),
                     positionName(thread / maxBlockThreads, launch_.grid));
}

const simt::Buffer& Faults::bufferOf(uint32_t pc) const { return kernel_.buffers[program_.instructions[pc].target]; }

std::string_view Faults::verbOf(uint32_t pc) const {
  const Opcode code = program_.instructions[pc].code;
  return code == Opcode::Load ? "reads" : code == Opcode::Store ? "writes" : "atomically updates";
}

void Faults::note(const Race& race) {
  const auto& [earlier, later, element] = race;
  if (races_.size() >= maxRacesReported) return;
  if (!racingLines_.insert(std::minmax({rangeOf(earlier.pc).line, rangeOf(later.pc).line})).second) return;
  const bool sameBlock = earlier.thread / maxBlockThreads == later.thread / maxBlockThreads;
  const bool bothWrite =
      program_.instructions[earlier.pc].code == Opcode::Store && program_.instructions[later.pc].code == Opcode::Store;
  races_.push_back({"E300", rangeOf(later.pc),
                    fmt::format("data race: {} {} {}[{}] {}, and {} {} it {}", threadName(later.thread),
                                verbOf(later.pc), bufferOf(later.pc).name, element, atLine(later.pc),
                                threadName(earlier.thread), verbOf(earlier.pc), atLine(earlier.pc)),
                    bothWrite && earlier.pc == later.pc ? "Give each thread its own element, or use an atomic."
                    : sameBlock                         ? "Put a __syncthreads() between the two accesses."
                                : "Blocks run in any order: use atomics, a second buffer or a second launch."});
}

void Faults::race(const Race& race) {
  note(race);
  if (stopAtRace_) throw Halt{};
}

Doubt Faults::racingLoad(const Race& race) {
  const uint32_t load = program_.instructions[race.later.pc].code == Opcode::Load ? race.later.pc : race.earlier.pc;
  racingLoads_.try_emplace(load, race);
  return undefinedAt(load);
}

void Faults::undefined(const Access& at, Doubt doubt, std::string_view use) {
  const uint32_t source = sourceOf(doubt);
  if (const auto found = racingLoads_.find(source); found != racingLoads_.end()) return race(found->second);
  if (undefined_) return;
  const Opcode code = program_.instructions[source].code;
  const std::string cause = simt::accessesMemory(code)
                                ? fmt::format("{} is read before it is set", bufferOf(source).name)
                            : simt::isShuffle(code) ? "a shuffle reads a lane that takes no part in it"
                                                    : "an integer is divided by zero";
  undefined_ = {
      "W301", rangeOf(source),
      fmt::format("{}, and in {} the undefined value reaches {} {}", cause, threadName(at.thread), use, atLine(at.pc))};
  if (stopAtRace_) throw Halt{};
}

void Faults::outOfBounds(const Access& at, int64_t element, int64_t elements) {
  const simt::Buffer& buffer = bufferOf(at.pc);
  const bool isNull = buffer.parameter >= 0 && launch_.arguments[buffer.parameter].isNull;
  halt(Outcome::OutOfBounds,
       {"E302", rangeOf(at.pc),
        fmt::format("access out of bounds: {} {} {}[{}], but {} {}", threadName(at.thread), verbOf(at.pc), buffer.name,
                    element, buffer.name, isNull ? "is null" : fmt::format("has {} elements", elements))});
}

void Faults::trapped(const Access& at, const std::string& message) {
  halt(Outcome::OutOfBounds, {"E104", rangeOf(at.pc), fmt::format("{} traps: {}", threadName(at.thread), message),
                              "Give arguments that the kernel accepts in a launch file."});
}

void Faults::outsideOwnMask(const Access& at, uint32_t mask) {
  halt(Outcome::Deadlock,
       {"E301", rangeOf(at.pc),
        fmt::format("{} is not in the mask {:#010x} that it gives this warp operation", threadName(at.thread), mask),
        "Name exactly the lanes that reach the operation in its mask."});
}

void Faults::deadlock(const Access& waiting, const Access& absent) {
  const auto place = [&](uint32_t pc) {
    const bool isBarrier = simt::info(program_.instructions[pc].code).effect == simt::Effect::BlockSync;
    return fmt::format("the {} {}", isBarrier ? "barrier" : "warp operation", atLine(pc));
  };
  halt(Outcome::Deadlock, {"E301", rangeOf(waiting.pc),
                           fmt::format("{} waits at {} for {}, which waits at {}", threadName(waiting.thread),
                                       place(waiting.pc), threadName(absent.thread), place(absent.pc)),
                           "Every live thread of the block must reach the same barrier, and every live lane of a mask "
                           "the same warp operation."});
}

void Faults::tooLong(uint32_t pc, const std::string& limit) {
  halt(Outcome::TooLong, {"E105", rangeOf(pc), fmt::format("the simulation passed its limit of {}", limit),
                          "Look for an endless loop, or give smaller sizes in a launch file."});
}

void Faults::stopped() {
  outcome_ = Outcome::Stopped;
  throw Halt{};
}

void Faults::halt(Outcome outcome, Diagnostic diagnostic) {
  // After an undefined value, a fault may be only its effect.
  if (!undefined_) {
    outcome_ = outcome;
    fatal_ = std::move(diagnostic);
  }
  throw Halt{};
}

void Faults::conclude(ThreadRun& run) {
  if (races_.empty() && (undefined_ || fatal_))
    for (const auto& [load, race] : overtaken_) note(race);
  if (outcome_ == Outcome::Finished && !races_.empty()) {
    outcome_ = Outcome::Race;
  } else if (outcome_ == Outcome::Finished && undefined_) {
    outcome_ = Outcome::Undefined;
    fatal_ = undefined_;
  }
  run.outcome = outcome_;
  run.diagnostics = std::move(races_);
  if (fatal_) run.diagnostics.push_back(*fatal_);
}

} // namespace tilescope::sim
