#pragma once

#include "core/lift/recognise/carry.h"
#include "core/simt/approximations.h"

namespace tilescope::lift::symbolic {

/// An online softmax keeps a sum of `exp(x - m)`, and multiplies it by `exp(m - next)` whenever its maximum rises.
/// Multiplying that out leaves one plain sum, whose terms all subtract the last maximum.
class OnlineSoftmax {
public:
  struct Sum {
    Term terms = none;   ///< With a placeholder for the maximum.
    Term maximum = none; ///< As the source computes it.
    bool isOnline = false;
    bool rescalesWinner = false; ///< Some step computes `exp(x - m)` even where `x` is `m`.
  };

  OnlineSoftmax(Terms& terms, const Trace& trace) : terms_(terms), trace_(trace) {}

  /// Nothing unless the term is such a sum, and is not plain already.
  std::optional<Sum> open(Term term);
  /// The plain sum, if `maximum` is over every `x`, so that no exponential can overflow.
  std::optional<Term> close(const Sum& sum, Term maximum);

private:
  /// `code(scale * (x - maximum))`
  struct Exponential {
    Term x = none;
    Term maximum = none;
    simt::Opcode code = simt::Opcode::Exp;
    Term scale = none;
  };
  /// The conditions of the selects round one step, each with whether it holds.
  using Path = std::vector<std::pair<Term, bool>>;

  std::optional<Exponential> exponentialOf(Term term) const;
  Term maximumOf(Term sum);
  Term findMaximum(Term sum);
  Term decided(Term term, const Path& path) const;
  bool isChosenBy(Term term, Term condition, int depth) const;
  bool isOfLoser(const Exponential& exponential) const;
  Sum opened(Term sum, Term maximum);
  Sum opened(Term sum, Term maximum, const Path& path);
  std::optional<Sum> openedProduct(Term weight, Term factor, Term maximum, const Path& path);
  std::optional<Sum> openedLoop(Term result, Term maximum);
  std::optional<Sum> openResult(Term result);
  Term leaf(Term weight, Term x);
  Term placeholder(ScalarType type);

  Terms& terms_;
  const Trace& trace_;
  Accuracy expAccuracy_ = simt::strictestAccuracy(terms_.kernel(), simt::Opcode::Exp);
  Accuracy exp2Accuracy_ = simt::strictestAccuracy(terms_.kernel(), simt::Opcode::Exp2);
  Exponential form_;
  std::unordered_map<Term, Term> maxima_;
  std::unordered_map<Term, Exponential> forms_;  ///< By the maximum that they subtract.
  std::unordered_map<Term, Term> earlierMaxima_; ///< Of what is rescaled, such as a sum that a loop carries.
  std::map<std::tuple<Term, Term, simt::Opcode, Term>, Sum> opened_;
  std::map<std::tuple<Term, Term, bool>, std::optional<Term>> closed_;
  std::map<Term, std::set<Term>> contenders_;
  std::set<std::pair<Term, Term>> compared_; ///< By the selects between the steps of a sum.
};

} // namespace tilescope::lift::symbolic
