#pragma once

#include "core/analysis/axes.h"
#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"

#include <set>

namespace tilescope::rewrite {

/// A kernel as it stood before a pass began to change it, with what is known of its values.
struct Survey {
  explicit Survey(const simt::Kernel& changing);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  bool variesAlong(simt::ValueId value, simt::AxisSet along) const { return (axes[value] & along) != 0; }

  /// The axes along which branches and loops round the op keep some points from it. Its predicate does not show that.
  simt::AxisSet controlOf(const simt::Op& op) const;

  const simt::Kernel kernel;
  const analysis::Facts facts;
  const std::vector<simt::AxisSet> axes;
  const std::vector<int> uses;
  const simt::AxisSet loopAxes;
  std::vector<const simt::Op*> definitions; ///< Null for a region's argument.
  std::set<int> written;
};

/// Offers each op of the survey, inner ones first, to `edit`, which may add ops before it or replace it. The kernel
/// becomes the result. Returns how many ops were replaced.
int editOps(simt::Kernel& kernel, const Survey& survey,
            const std::function<Replacement(simt::Builder&, const simt::Op&)>& edit);

/// Builds aside, and keeps the ops only if `build` gives values.
Replacement tryBuilding(simt::Builder& builder, const std::function<Replacement(simt::Builder&)>& build);

simt::ValueId buildPolynomial(simt::Builder& builder, const analysis::Polynomial& polynomial);
/// An i32 for a size that fits one, and that only the parameters and the grid decide. It may add assumptions.
simt::ValueId buildLaunchValue(simt::Builder& builder, simt::Kernel& kernel, const LaunchExpr& size);
simt::ValueId allOf(simt::Builder& builder, const std::vector<simt::ValueId>& conditions);

} // namespace tilescope::rewrite
