#pragma once

#include "core/sim/simt/simt_simulator.h"
#include "core/sim/simt/thread_order.h"
#include "core/sim/simt/thread_program.h"

#include <map>
#include <set>

namespace tilescope::sim {

/// Unwinds a run that cannot go on. What ended it is in the Faults.
struct Halt {};

/// The position of a block in the grid, or of a thread in the block, from its number.
Dim3 coordinates(int64_t number, const Dim3& shape);

struct Race {
  Access earlier;
  Access later;
  int64_t element = 0;
};

/// Builds the diagnostics for what goes wrong in a run, and decides whether the run continues.
class Faults {
public:
  Faults(const simt::Kernel& kernel, const ThreadProgram& program, const Launch& launch, bool stopAtRace)
      : kernel_(kernel), program_(program), launch_(launch), stopAtRace_(stopAtRace) {}

  void race(const Race& race);
  /// A race that matters only if the value of its load is used. Returns the taint to give that value.
  Taint racingLoad(const Race& race);
  /// A race whose load has already gone by. It is reported if the run goes wrong in any other way.
  void overtakenLoad(const Race& race) { overtaken_.try_emplace(race.earlier.pc, race); }
  /// The run goes on, since a race that shows only later is often the cause. `use` is "a branch", for instance.
  void undefined(const Access& at, Taint taint, std::string_view use);
  bool sawUndefined() const { return undefined_.has_value(); }

  void misaligned(const Access& at, int64_t element);
  /// The second thread has exited, and its `pc` is of the last work that it did.
  void absentFromBarrier(const Access& waiting, const Access& absent);

  [[noreturn]] void outOfBounds(const Access& at, int64_t element, int64_t elements);
  [[noreturn]] void trapped(const Access& at, const std::string& message);
  [[noreturn]] void outsideOwnMask(const Access& at, uint32_t mask);
  /// The first thread waits for the second, which waits elsewhere.
  [[noreturn]] void deadlock(const Access& waiting, const Access& absent);
  [[noreturn]] void tooLong(uint32_t pc, const std::string& limit);
  [[noreturn]] void stopped();

  /// The message of what halted the run, or of the undefined value before it. Empty if there was neither.
  std::string ending() const;
  /// Sets the outcome, the diagnostics, the faults, `misaligned` and `trap`.
  void conclude(ThreadRun& run);

private:
  [[noreturn]] void halt(ThreadRun::Outcome outcome, Fault fault);
  Fault faultOf(Fault::Kind kind, Diagnostic diagnostic, const Access& first, const Access& second,
                int64_t element = 0) const;
  bool liesBeyond(uint32_t pc, uint32_t barrier) const;
  void note(const Race& race);
  void misalignedAddress(const Access& at);
  SourceRange rangeOf(uint32_t pc) const;
  std::string atLine(uint32_t pc) const;
  std::string threadName(ThreadId thread) const;
  const simt::Buffer& bufferOf(uint32_t pc) const;
  std::string_view verbOf(uint32_t pc) const;

  const simt::Kernel& kernel_;
  const ThreadProgram& program_;
  const Launch& launch_;
  bool stopAtRace_;
  std::set<std::pair<int, int>> racingLines_;
  std::vector<Fault> races_;
  std::vector<Fault> survived_;                      ///< Those that neither end a run nor spoil its results.
  std::set<std::pair<uint32_t, uint32_t>> absences_; ///< The barriers and last works that have been judged.
  bool misaligned_ = false;
  const simt::Op* trap_ = nullptr;
  std::map<uint32_t, Race> racingLoads_; ///< By the load.
  std::map<uint32_t, Race> overtaken_;
  std::optional<Fault> undefined_;
  std::optional<Fault> fatal_;
  ThreadRun::Outcome outcome_ = ThreadRun::Outcome::Finished;
};

} // namespace tilescope::sim
