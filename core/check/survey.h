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
  /// Sizes for which the launcher picks the first program, if no start has them.
  void varyFirstProgram();
  /// Sizes of 0 and 1, exact and long sizes, grids that miss the data, and extreme contents. It leaves the
  /// session some work for reaching branches.
  void varyEssentials();
  /// Each scalar, array and optional pointer by itself.
  void varyEachArgument();
  /// Several such changes at once.
  void varyAtRandom();

private:
  struct Start {
    Variation variation;
    Attempt attempt;
  };

  void findStarts();
  std::optional<Start> shrinkFirst();
  std::optional<Start> fitStart();
  /// Adds a share of the whole allowance to what earlier steps have left.
  void allowShare(int percent);
  Variation nextStart();
  Variation fitted(sim::Sizing sizing, const Dim3& grid) const;
  void varySizes();
  void varyLengths();
  template <class Make>
  void stretch(int64_t size, int64_t longest, int64_t work, Make make);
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
  int64_t work_ = 0;
  int64_t largestBound_ = INT64_MAX; ///< Of fitted sizes, where the kernel's work grows quickly with them.
  sim::Sizing::Fit fit_ = sim::Sizing::Fit::Ragged; ///< The most ragged that the kernel takes.
  std::optional<sim::Filling> filling_;             ///< If fitted sizes do not go with the first launch's contents.
  uint64_t turn_ = 0;
};

} // namespace tilescope::check
