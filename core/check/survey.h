#pragma once

#include "core/check/session.h"

namespace tilescope::check {

/// The further launches that every kernel gets, the most telling first, as far as its allowance of work goes.
class Survey {
public:
  /// Looks for small launches to vary, and allows the session work in proportion to them.
  Survey(Session& session, const Varier& varier, double effort);

  /// Valid launches that are cheap to simulate; at worst the first launch, cut to one block.
  const std::vector<Variation>& starts() const { return starts_; }
  /// Sizes of 0 and 1, exact and long sizes, grids that miss the data, and extreme contents.
  void varyEssentials();
  /// Each scalar, integer array and optional pointer by itself.
  void varyEachArgument();
  /// Several such changes at once.
  void varyAtRandom();

private:
  void findStarts();
  Variation nextStart();
  Variation fitted(sim::Sizing sizing, const Dim3& grid) const;
  void varySizes();
  void varyLengths();
  void varyContents();
  /// With the specials that `choose` gives for each input, if there are any.
  template <class Choose>
  void sprinkle(int oneIn, Choose choose);
  std::vector<uint64_t> valuesFor(int scalar, const Variation& start) const;
  Attempt attempt(const Variation& variation) { return session_.attempt(varier_, variation); }

  Session& session_;
  const Varier& varier_;
  std::vector<Variation> starts_;
  int64_t startWork_ = 0;
  sim::Sizing::Fit fit_ = sim::Sizing::Fit::Ragged; ///< The most ragged that the kernel takes.
  std::optional<sim::Filling> filling_;             ///< If fitted sizes do not go with the first launch's contents.
  uint64_t turn_ = 0;
};

} // namespace tilescope::check
