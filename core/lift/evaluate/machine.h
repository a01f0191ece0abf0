#pragma once

#include "core/analysis/facts.h"
#include "core/lift/evaluate/cells.h"
#include "core/lift/evaluate/global_memory.h"
#include "core/lift/evaluate/lanes.h"
#include "core/lift/evaluate/wishes.h"
#include "core/lift/terms/implications.h"

#include <functional>

namespace tilescope::lift::symbolic {

/// What earlier attempts have found out about the kernel's loops.
struct LoopPlan {
  std::set<const simt::Op*> inductive; ///< The others are unrolled.
  std::set<const simt::Op*> bounded;   ///< Unrolled although their tests are not constants.
  std::map<std::pair<const simt::Op*, analysis::Wide>, Term> iterations;
  std::set<int> rows; ///< The shared arrays whose elements a loop walks through, however many there are.
  Wishes wishes;
};

/// Runs the threads of one block in lockstep. Their own indices are numbers; all else is a term.
class Machine {
public:
  /// Where the ops that now run stand.
  struct Context {
    Lanes mask = uniform(yes); ///< The conditions of the branches round them that differ between threads.
    std::vector<int> active;   ///< The threads whose mask is not `no`.
    Term guards = yes;         ///< The conditions of the other branches.
    Term facts = yes;          ///< The guards, and the tests of the loops.
    int depth = 0;
    /// Only integers are followed, on the path that a long loop takes, to see how they move.
    bool isProbing = false;
    /// Only the movement of data is followed. A sum keeps the value that it carries, and other arithmetic is undefined.
    bool isDrafting = false;
  };

  Machine(Terms& terms, const analysis::Facts& source, LoopPlan& plan, Trace& trace, bool mayShortenIndices);

  Terms& terms;
  LoopPlan& plan;
  Trace& trace;
  const int threads;
  Implications implications;
  Cells cells;
  GlobalMemory memory;
  Context context;

  /// Runs ops of one region, among which is no exit_unless.
  void run(std::span<const simt::Op> ops);
  Lanes valueOf(simt::ValueId value);
  /// From the cells to the region's arguments.
  void enterIteration(const simt::Op& loop);
  void carry(const simt::Op& loop, std::span<const simt::ValueId> values);
  /// Leaves out of the context the threads in which the condition fails.
  void narrow(const Lanes& condition);
  Term factsOf(int thread);
  /// Whether its elements are told apart by terms for their addresses, and are not cells.
  bool hasAddresses(int buffer) const {
    return terms.kernel().buffers[buffer].parameter >= 0 || plan.rows.contains(buffer);
  }
  Term blockIndex(int dimension);

private:
  using Arm = std::function<std::vector<Lanes>()>;

  template <class Compute>
  Lanes forEachThread(Compute&& compute) const;
  Lanes collapsed(Lanes lanes) const;
  void set(simt::ValueId value, Lanes lanes);
  void set(std::span<const simt::ValueId> values, std::vector<Lanes> lanes);
  std::vector<Lanes> valuesOf(std::span<const simt::ValueId> values);
  Lanes resolved(Lanes lanes);
  Lanes guessed(Lanes condition);

  void runSimple(const simt::Op& op);
  Lanes leaf(const simt::Op& op);
  Lanes compute(const simt::Op& op);
  Lanes drafted(std::span<const simt::ValueId> summands) const;
  bool accessOwnCells(const simt::Op& op, const Lanes& index, const Lanes& predicate);
  void accessGlobal(const simt::Op& op);
  void accessCells(const simt::Op& op);
  bool lookUp(const simt::Op& op, const Lanes& index, const Lanes& predicate);
  void countVotes(const simt::Op& op);
  void trap(const simt::Op& op);

  void wishToAvoid(const Lanes& arm, Term condition);
  void keepBlockTogether(const simt::Op& owner, const Lanes& condition);
  std::vector<Lanes> branch(const simt::Op& owner, const Lanes& condition, const Arm& taken, const Arm& otherwise);
  /// False if nothing has run, because the loop needs an induction.
  bool unroll(const simt::Op& loop);
  std::vector<Lanes> unrollFrom(const simt::Op& loop, int iteration);
  void runByInduction(const simt::Op& loop, std::span<const simt::Op> rest);

  const analysis::Facts& source_;
  std::vector<Lanes> values_;
  std::vector<bool> mayResolve_;
  /// Integer ops repeat, in each iteration and in each round of a proof.
  std::unordered_map<std::u32string, Lanes> computed_;
  int64_t time_ = 0;
};

template <class Compute>
Lanes Machine::forEachThread(Compute&& compute) const {
  Lanes lanes{std::vector(threads, undefined)};
  for (const int thread : context.active) lanes.terms[thread] = compute(thread);
  return collapsed(std::move(lanes));
}

} // namespace tilescope::lift::symbolic
