#pragma once

#include "core/lift/recognise/carry.h"
#include "core/lift/recognise/residue.h"

#include <functional>
#include <random>

namespace tilescope::lift::symbolic {

/// Welford's algorithm updates a count, a mean and a sum of squared deviations, and merges such triples between
/// threads. Both steps have many spellings, so a term is recognised by its value on random residues.
class Moments {
public:
  Moments(Terms& terms, const Trace& trace) : terms_(terms), trace_(trace) {}

  /// If the term is the mean of what some threads have read, or their sum of squared deviations: that, as plain sums.
  std::optional<Term> of(Term term);

  bool hasFound() const { return !formulas_.empty(); }
  /// That each of those threads reads an element. An empty one would make a merge divide by zero, or take another path.
  std::vector<Assumption> wishes() const;

private:
  struct Value {
    Residue number;
    bool isCount = false;     ///< It is at least one.
    std::vector<int> threads; ///< Those whose elements it depends on, in order.
  };
  using Values = std::unordered_map<Term, std::optional<Value>>;

  /// A thread's loop.
  struct Thread {
    const LoopSummary* loop = nullptr;
    Term test = yes;
    std::vector<Term> elements; ///< Of one iteration.
    Residue count, sum, squares;
  };

  Residue draw() { return {random_() % Residue::prime}; }
  std::optional<Value> valueOf(Term term, Values& known);
  std::optional<Value> compute(Term term, Values& known);
  std::optional<bool> holds(Term condition, Values& known);
  bool wishFor(Term condition);
  std::optional<Value> iterationsOf(const LoopSummary& loop, Term test);
  std::optional<Value> counted(const Node& reduction);
  std::optional<Value> afterLoop(Term result);
  bool updates(const Carry& mean, const Carry* squares, const Thread& thread);
  Term total(const std::vector<int>& threads, const std::function<Term(Term)>& summand);

  Terms& terms_;
  const Trace& trace_;
  std::mt19937_64 random_; // NOLINT(cert-msc51-cpp): a conversion must be the same every time.
  Values values_;
  std::vector<Thread> threads_;
  std::map<int, int64_t> margins_; ///< By form: the least constant with which it must not be negative.
  std::map<std::tuple<Term, Term, Term>, std::optional<Value>> iterations_;
  std::map<std::vector<int>, std::pair<Term, Term>> formulas_;
};

} // namespace tilescope::lift::symbolic
