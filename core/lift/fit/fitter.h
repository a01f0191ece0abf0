#pragma once

#include "core/lift/fit/axes.h"
#include "core/lift/terms/sums.h"

namespace tilescope::lift::symbolic {

/// Finds the one term over digits that a family of terms are the instances of. Every member is checked, at every level.
class Fitter {
public:
  Fitter(Terms& terms, const Trace& trace, Formula& formula, Axes& axes, TermOrder& order)
      : terms_(terms), trace_(trace), formula_(formula), axes_(axes), order_(order) {}

  Term fit(Family family);
  /// Calls `body` with the loop of the formula that stands for a loop of the trace, as the one that Carried terms mean.
  int inLoop(int summary, const std::function<void(int loop)>& body);

private:
  using Summands = std::function<void(Term member, std::vector<Term>& into)>;

  Term fitNode(const Family& family);
  Term fitOperands(const Family& family);
  bool isReduction(Term sum, simt::Opcode combiner);
  Term fitSum(const Family& family, simt::Opcode combiner, ScalarType type, const Summands& summandsOf);
  Term fitList(const Family& family, size_t operand, const Digit& rank);
  Term fitScan(const Family& family);
  Term fitDot(const Family& family);
  Term fitTile(const Family& family, int summary);
  Term reduced(simt::Opcode combiner, const Digit& rank, Term body);
  uint64_t classOf(Term summand) const;

  Terms& terms_;
  const Trace& trace_;
  Formula& formula_;
  Axes& axes_;
  TermOrder& order_;
  std::array<int, maxLoopDepth> openSummaries_{};
  std::map<int, int> loops_;
  std::map<std::pair<int, Family>, Term> tiles_;
  std::map<std::pair<std::array<int, maxLoopDepth>, Family>, Term> fitted_;
  std::map<const simt::Op*, int> copies_;
};

} // namespace tilescope::lift::symbolic
