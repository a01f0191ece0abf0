#pragma once

#include "core/analysis/prover.h"

// Whether the accesses of one thread can touch the same element. Along a loop axis a thread has many points.

namespace tilescope::analysis {

class Overlaps {
public:
  /// All three must outlive it. `axes` are the inferred ones.
  Overlaps(const simt::Kernel& kernel, const Facts& facts, const std::vector<simt::AxisSet>& axes);

  simt::AxisSet loopAxesOf(const simt::Op& access) const;
  /// No point of one access touches an element that a point of the other does.
  bool neverMeet(const simt::Op& a, const simt::Op& b) const;
  /// Each point of the access touches an element of its own.
  bool pointsAreApart(const simt::Op& access) const;
  /// What the launcher could test to make sure of that.
  std::optional<std::vector<LaunchCondition>> conditionsToBeApart(const simt::Op& access) const;
  /// What the access's predicate, and the branches and counted loops round it, say.
  void assumeGuards(Prover& prover, const simt::Op& access, int point) const;

private:
  const simt::Kernel& kernel_;
  const Facts& facts_;
  const std::vector<simt::AxisSet>& axes_;
  simt::AxisSet private_;
  std::map<const simt::Op*, std::vector<const simt::Op*>> owners_; ///< The loops and taken branches round each access.
};

/// The polynomial divided by all that its coefficients share, sign included. It is zero just where the polynomial is.
Polynomial lowestTerms(const Polynomial& polynomial);

/// Takes three cases: the prover's two points lie in one `row`, or either in a later one than the other.
bool showsNonZeroByRows(Prover& prover, const Polynomial& distance, simt::ValueId row);

/// The factor of `index(axis)` in an index that is linear in it and depends on the axis in no other way.
std::optional<Polynomial> strideAlong(const Facts& facts, const std::vector<simt::AxisSet>& axes, simt::ValueId index,
                                      int axis);

} // namespace tilescope::analysis
