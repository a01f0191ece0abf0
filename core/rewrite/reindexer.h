#pragma once

#include "core/rewrite/survey.h"

namespace tilescope::rewrite {

/// Computes values again at other points of some axes, by copying the ops that vary along those.
class Reindexer {
public:
  /// The new form of an integer polynomial, over new values; or nothing, to have the op behind it copied.
  using Rule = std::function<std::optional<analysis::Polynomial>(Reindexer&, const analysis::Polynomial&)>;

  struct Options {
    simt::AxisSet axes = 0;
    Rule rule;
    /// The axes along which the rule's values vary. A reduction over one of them cannot be copied.
    simt::AxisSet brought = 0;
    /// Copies go to the end of this region, and may not read memory that is written. Without it, each copy stands
    /// beside its original, once `placeCopies` has run.
    simt::Region* into = nullptr;
    std::optional<simt::ValueId> guard; ///< Joins the predicate of each copied load.
  };

  Reindexer(simt::Kernel& kernel, const Survey& survey, Options options)
      : kernel_(kernel), survey_(survey), options_(std::move(options)) {}

  std::optional<simt::ValueId> of(simt::ValueId value);
  /// With each atom replaced by what `of` gives.
  std::optional<analysis::Polynomial> ofAtoms(const analysis::Polynomial& polynomial);
  /// The op with new operands, and still its own results.
  std::optional<simt::Op> withOperands(const simt::Op& op);
  void placeCopies();

private:
  std::optional<simt::ValueId> copy(simt::ValueId value);
  bool canCopy(const simt::Op& op) const;

  simt::Kernel& kernel_;
  const Survey& survey_;
  Options options_;
  std::map<simt::ValueId, std::optional<simt::ValueId>> known_;
  std::map<simt::ValueId, simt::Region> beside_;
};

/// The rule that puts a polynomial in the place of `index(axis)`.
Reindexer::Rule movingTo(const Survey& survey, int axis, const analysis::Polynomial& position);

/// The value at one position of an axis, computed at the builder's place.
std::optional<simt::ValueId> valueAt(simt::Kernel& kernel, const Survey& survey, simt::Builder& builder,
                                     simt::ValueId value, int axis, simt::ValueId position, simt::AxisSet brought,
                                     std::optional<simt::ValueId> guard = {});

} // namespace tilescope::rewrite
