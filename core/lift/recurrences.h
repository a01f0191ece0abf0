#pragma once

#include "core/rewrite/survey.h"

namespace tilescope::lift {

/// The values that a counted loop without inner regions carries, each solved as a reduction over the loop's iterations.
class Recurrences {
public:
  Recurrences(const rewrite::Survey& survey, const simt::Op& loop);

  /// Empty if every carried value is solved; else what the first that is not is called.
  const std::optional<std::string>& obstacle() const { return obstacle_; }
  /// Whether the value is computed from a carried one.
  bool depends(simt::ValueId value) const { return dependent_.contains(value); }
  /// Defines the carried integers that grow by the same step in each iteration, as functions of the axis. It gives
  /// them.
  std::vector<simt::ValueId> defineInductions(simt::Builder& builder, int axis) const;
  /// Gives the loop's results. The ops of its body that depend on no carried value have been built; `live` holds in the
  /// iterations that run.
  std::vector<simt::ValueId> build(simt::Builder& builder, int axis, simt::ValueId live) const;

private:
  struct Guard {
    simt::ValueId condition;
    bool holds;

    bool operator==(const Guard&) const = default;
  };

  /// One of the values that an iteration combines with the carried one.
  struct Term {
    simt::ValueId value;
    std::vector<Guard> guards;
    std::optional<simt::ValueId> factor;
    bool isNegated = false;
  };

  struct Solution {
    enum class Kind {
      Induction, ///< `p += step`
      Reduce,    ///< `sum += x`
      Best,      ///< `if (x > best) best = x`
      Witness,   ///< `where = i`, set together with the best
      Rescaled   ///< `sum = sum * exp(max - next) + exp(x - next)`, as in an online softmax
    };

    Kind kind = Kind::Reduce;
    std::optional<simt::Opcode> combiner;
    std::vector<Term> terms;
    size_t leader = 0;                     ///< The best of a witness, or the maximum of a rescaled sum.
    simt::Opcode test = simt::Opcode::FGt; ///< By which a new value beats the best.
    simt::ValueId rescale = -1;            ///< `exp(max - next)`
    std::vector<simt::ValueId> keepsIf;    ///< The conjuncts under which a best or its witness is replaced.
  };

  simt::ValueId carried(size_t at) const { return body_.arguments[at + 1]; }
  simt::ValueId next(size_t at) const { return body_.ops.back().operands[at]; }
  std::optional<analysis::Polynomial> stepOf(size_t at) const;
  simt::ValueId afterIterations(simt::Builder& builder, size_t at, simt::ValueId iterations) const;
  bool reaches(simt::ValueId value, size_t at) const;
  bool collect(simt::ValueId value, size_t at, const std::vector<Guard>& guards, Solution& solution) const;
  std::optional<Solution> asReduction(size_t at) const;
  std::optional<Solution> asBest(size_t at) const;
  std::optional<Solution> asWitness(size_t at) const;
  std::optional<Solution> asRescaled(size_t at) const;
  /// The value that replaces the carried one, and the conjuncts under which it does.
  std::pair<simt::ValueId, std::vector<simt::ValueId>> replacementOf(size_t at) const;
  bool scalesWith(simt::ValueId value, const simt::Op& rescale) const;
  simt::ValueId reduceTerms(simt::Builder& builder, const Solution& solution, int axis, simt::ValueId live,
                            const rewrite::Substitution& replaced = {}) const;

  const rewrite::Survey& survey_;
  const simt::Op& loop_;
  const simt::Region& body_;
  std::map<simt::ValueId, std::set<size_t>> dependent_; ///< With the carried values that reach each.
  std::vector<std::optional<Solution>> solutions_;
  std::optional<std::string> obstacle_;
};

} // namespace tilescope::lift
