#pragma once

#include "core/analysis/facts.h"

namespace tilescope::analysis {

/// Past this many accesses to one buffer, the pairs are not examined and the order is taken to matter.
constexpr size_t maxAccessesCompared = 256;

struct Enclosing {
  const simt::Op* op;
  const simt::Region* region;
};

struct Access {
  const simt::Op* op;
  std::vector<Enclosing> path; ///< Outermost first.
  int position;                ///< In program order.
  int syncsBefore;
  int exchangesBefore;
  Polynomial index;
};

bool ordersThreads(const simt::Op& op);
/// These order no memory, but a value that has passed through one has surely been read.
bool exchangesValues(const simt::Op& op);
/// As the fields of a struct do, whatever the thread and the iteration.
bool differInResidue(const Polynomial& a, const Polynomial& b);
/// Outermost first.
std::vector<const simt::Op*> commonLoops(const Access& a, const Access& b);

/// The memory ops of a kernel, and where each stands. The kernel and its facts must outlive it.
class Accesses {
public:
  Accesses(const simt::Kernel& kernel, const Facts& facts);

  const std::vector<Access>& of(int buffer) const { return accesses_[buffer]; }
  bool isWritten(int buffer) const;
  bool hasFence() const { return hasFence_; }
  bool commute(const simt::Op& a, const simt::Op& b) const;
  /// Holds where each iteration moves both indices further than they spread within an iteration.
  bool iterationsAreApart(const simt::Op& loop, const Access& a, const Access& b) const;
  /// Whether `atom` is the counter, or that narrowed. An index that is in bounds loses nothing by being narrowed.
  bool standsFor(simt::ValueId atom, simt::ValueId counter) const;
  bool variesIn(simt::ValueId value, const simt::Op& loop) const;

private:
  struct LoopIndex {
    Wide perCount; ///< The counter's coefficient, which is positive.
    Polynomial invariant;
    Range withinIteration;
  };

  void collect(const simt::Region& region);
  std::optional<LoopIndex> splitByLoop(const simt::Op& loop, const Polynomial& index) const;

  const simt::Kernel& kernel_;
  const Facts& facts_;
  std::vector<std::vector<Access>> accesses_;
  std::vector<std::vector<Enclosing>> scopes_;
  std::vector<bool> used_;
  std::vector<Enclosing> path_;
  int position_ = 0;
  int syncs_ = 0;
  int exchanges_ = 0;
  bool hasFence_ = false;
};

} // namespace tilescope::analysis
