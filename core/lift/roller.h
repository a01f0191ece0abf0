#pragma once

#include "core/analysis/affine_fit.h"
#include "core/rewrite/survey.h"

namespace tilescope::lift {

/// Undoes unrolling. Values that are computed alike, such as `x[i]` and `x[i + 1]`, become one value along private
/// axes.
class Roller {
public:
  using Members = std::vector<simt::ValueId>;

  /// Where each member stands along `axes`: for each axis, the coordinate of each.
  struct Layout {
    std::vector<int> axes;
    std::vector<analysis::Samples> coordinates;

    auto operator<=>(const Layout&) const = default;
  };

  Roller(simt::Kernel& kernel, const rewrite::Survey& survey);

  /// After a failure the kernel is of no use.
  std::optional<simt::ValueId> roll(const Members& members, const Layout& layout);
  /// One store takes the place of the last of them.
  bool rollStores(const std::vector<const simt::Op*>& stores, const Layout& layout);
  /// Builds after an op of the survey.
  simt::Builder after(const simt::Op& op);
  /// Puts all that was built into the kernel.
  void finish();

private:
  /// A new result of a loop or a branch.
  struct Gained {
    simt::ValueId result;
    Members yielded; ///< By each region.
    simt::ValueId initial = -1;
    simt::ValueId argument = -1;
  };

  void number(const simt::Region& region, int& place);
  simt::Builder afterAll(const Members& members);
  std::optional<simt::ValueId> build(const Members& members, const Layout& layout);
  std::optional<simt::ValueId> fitIndex(const Members& members, const Layout& layout);
  std::optional<simt::ValueId> carry(const simt::Op& loop, const Members& members, const Layout& layout);
  std::optional<simt::ValueId> merge(const simt::Op& branch, const Members& members, const Layout& layout);
  std::optional<simt::Op> rollOperands(const std::vector<const simt::Op*>& ops, const Layout& layout);
  simt::Region rebuild(const simt::Region& region);

  simt::Kernel& kernel_;
  const rewrite::Survey& survey_;
  // Places count the starts of regions and the ends of ops, in program order.
  std::map<const void*, int> places_;
  std::vector<int> placeOfValue_;
  std::vector<const simt::Op*> owners_; ///< For a region's argument, the op that has the region.
  std::map<int, simt::Region> added_;
  std::map<const simt::Op*, std::vector<Gained>> gained_;
  std::set<const simt::Op*> dropped_;
  std::map<std::pair<Members, Layout>, std::optional<simt::ValueId>> known_;
};

} // namespace tilescope::lift
