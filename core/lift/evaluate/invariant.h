#pragma once

#include "core/lift/evaluate/machine.h"
#include "core/lift/terms/algebra.h"

namespace tilescope::lift::symbolic {

/// A claim about each cell at the head of iteration t, for each remainder of t by the period, its phase.
///
/// A cell is either *known*, as a term in t, or *open*. Counters, pointers, stage numbers and prefetched data are
/// known. Accumulators are open: a Carried term stands for them, the same one for cells that always hold the same.
/// Every claim holds for t = 0. It is proved once no iteration that starts from it makes it change.
class Invariant {
public:
  /// How one iteration ended.
  struct Ending {
    Cells::Contents cells;
    Lanes test; ///< Of the loop, which held in this iteration.
  };

  /// The first guess is that integers move as they did in `probes`: the cells before iterations 0 to `period` of a long
  /// loop.
  Invariant(Machine& machine, Term iteration, const Cells::Contents& entry, std::span<const Cells::Contents> probes);

  int period() const { return static_cast<int>(known_.size()); }
  Cells::Contents head(int phase) const;
  /// Checks the claims for the next phase, weakens those that fail and proposes new ones. Whether any changed.
  bool revise(int phase, const Ending& ending);
  /// Tells apart the open cells that ended differently, in one ending for each phase. Whether there were any.
  bool splitOpenCells(std::span<const Ending> endings);

  /// Tells apart the threads' open cells that a draft left as they were.
  void separateSums(const Ending& draft);

  /// `none` if the cell is open.
  Term known(int phase, size_t cell) const { return known_[phase][cell]; }
  /// The first of the cells that hold the same as this one.
  size_t representativeOf(size_t cell) const { return representatives_[cell]; }
  Term carriedTerm(size_t cell) const;
  /// What an open cell holds next, also in a thread that has left the loop; undefined unless all phases agree.
  Term nextOf(size_t cell, std::span<const Ending> endings) const;

private:
  void guessFrom(std::span<const Cells::Contents> probes, size_t cell);
  Term factsAfter(size_t cell, const Ending& ending);
  Term weakened(Term claim, Term actual, Term facts);
  Term withoutOpenCells(Term term);
  bool isForward(Term condition);
  Term withBaseCase(size_t cell, Term claim, const Ending& ending);
  Term endOf(size_t cell, int phase, const Ending& ending) const;

  Machine& machine_;
  Terms& terms_;
  Term iteration_;
  int depth_;
  const Cells::Contents& entry_;
  Rewriter later_;
  Rewriter earlier_;
  Rewriter atStart_;
  std::vector<std::vector<Term>> known_;
  std::vector<std::vector<uint8_t>> failures_;
  std::vector<size_t> representatives_;
};

} // namespace tilescope::lift::symbolic
