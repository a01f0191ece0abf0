#include "core/lift/evaluate/warp_ops.h"

#include "core/lift/terms/algebra.h"
#include "core/simt/fragments.h"
#include "core/simt/shuffles.h"

namespace tilescope::lift::symbolic {
namespace {

using namespace simt;

class WarpOp {
public:
  WarpOp(Terms& terms, const Op& op, const std::vector<Lanes>& operands, const Lanes& mask, int threads)
      : terms_(terms), op_(op), operands_(operands), mask_(mask), threads_(threads),
        results_(op.results.size(), {std::vector(threads, undefined)}) {}

  std::vector<Lanes> run() && {
    for (int thread = 0; thread < threads_; thread += isShuffle(op_.code) ? 1 : warpSize)
      if (isShuffle(op_.code))
        shuffle(thread);
      else if (!runsInWarp(thread))
        continue;
      else if (op_.code == Opcode::Ballot)
        vote(thread);
      else
        multiply(thread);
    return std::move(results_);
  }

private:
  uint32_t constantOperand(size_t at, int thread) const {
    if (!terms_.isConstant(operands_[at][thread])) terms_.giveUp("picks a lane or a mask at run time");
    return static_cast<uint32_t>(terms_[operands_[at][thread]].number);
  }

  void shuffle(int thread) {
    if (mask_[thread] == no) return;
    const int lane = shuffleSource(op_.code, thread % warpSize, constantOperand(2, thread), constantOperand(3, thread));
    const int source = thread / warpSize * warpSize + lane;
    if (source >= threads_ || (constantOperand(0, thread) >> lane & 1) == 0) return;
    const Term value = operands_[1][source];
    results_[0].terms[thread] =
        mask_[source] == mask_[thread] ? value : select(terms_, mask_[source], value, undefined);
  }

  bool runsInWarp(int first) const {
    for (int thread = first; thread < first + warpSize; ++thread)
      if (thread >= threads_ || mask_[thread] != mask_[first] ||
          (mask_[first] != no && constantOperand(0, thread) != UINT32_MAX))
        terms_.giveUp("is run by only some of the threads of a warp");
    return mask_[first] != no;
  }

  void vote(int first) {
    std::array<Term, warpSize> votes{};
    for (int lane = 0; lane < warpSize; ++lane) votes[lane] = operands_[1][first + lane];
    const Term ballot = terms_.make({.kind = Kind::Op, .code = Opcode::Ballot, .operands = {terms_.list(votes)}});
    std::fill_n(results_[0].terms.begin() + first, warpSize, ballot);
  }

  /// The rows of a matrix, each as one list.
  std::vector<Term> rowsOf(const Fragment& fragment, size_t firstOperand, int firstThread) {
    std::vector<Term> matrix(static_cast<size_t>(fragment.rows) * fragment.columns);
    for (int value = 0; value < std::ssize(fragment.values); ++value)
      for (int lane = 0; lane < warpSize; ++lane)
        matrix[fragment.positionOf(lane, value)] = operands_[firstOperand + value][firstThread + lane];
    std::vector<Term> rows(fragment.rows);
    for (size_t row = 0; row < rows.size(); ++row)
      rows[row] = terms_.list(std::span(matrix).subspan(row * fragment.columns, fragment.columns));
    return rows;
  }

  void multiply(int first) {
    constexpr size_t firstFactor = 3;
    const Kernel& kernel = terms_.kernel();
    const auto [a, b, c] =
        productOf(op_, kernel.typeOf(op_.operands[firstFactor]), static_cast<int>(constantOperand(1, first)));
    const std::vector<Term> left = rowsOf(a, firstFactor, first);
    const std::vector<Term> right = rowsOf(b, firstFactor + a.values.size(), first);
    const ScalarType type = kernel.typeOf(op_.result());
    const auto signs = static_cast<uint8_t>(constantOperand(2, first));
    for (int value = 0; value < std::ssize(c.values); ++value)
      for (int lane = 0; lane < warpSize; ++lane) {
        const int position = c.positionOf(lane, value);
        const Term dot = terms_.make({.kind = Kind::Dot,
                                      .type = type,
                                      .detail = signs,
                                      .operands = {left[position / c.columns], right[position % c.columns]}});
        const Term start = operands_[operands_.size() - c.values.size() + value][first + lane];
        results_[value].terms[first + lane] =
            apply(terms_, isFloat(type) ? Opcode::FAdd : Opcode::Add, type, {start, dot});
      }
  }

  Terms& terms_;
  const Op& op_;
  const std::vector<Lanes>& operands_;
  const Lanes& mask_;
  int threads_;
  std::vector<Lanes> results_;
};

} // namespace

std::vector<Lanes> evaluateWarpOp(Terms& terms, const Op& op, const std::vector<Lanes>& operands, const Lanes& mask,
                                  int threads) {
  return WarpOp(terms, op, operands, mask, threads).run();
}

} // namespace tilescope::lift::symbolic
