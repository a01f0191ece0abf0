#pragma once

#include "core/analysis/accesses.h"
#include "core/analysis/overlap.h"

namespace tilescope::analysis {

/// Whether `later` can run after `earlier`, in one thread or across a barrier.
bool mayFollow(const Access& earlier, const Access& later);

/// Shows that accesses through two pointers to one array keep out of each other's way. Where that depends on sizes,
/// such as two strides being equal, it assumes what it needs and notes it for the launcher.
class Meetings {
public:
  /// All must outlive it. `axes` are the inferred ones.
  Meetings(const simt::Kernel& kernel, const Facts& facts, const std::vector<simt::AxisSet>& axes,
           const Overlaps& overlaps, const Accesses& accesses)
      : kernel_(kernel), facts_(facts), axes_(axes), overlaps_(overlaps), accesses_(accesses) {}

  /// Whether `later`, where it follows `earlier`, never touches an element that that has.
  bool rulesOut(const Access& earlier, const Access& later);
  /// What the answers so far rest on.
  std::vector<LaunchCondition> conditions() const;

private:
  /// `high` is at least `low`, or without that at least 1.
  struct Order {
    std::optional<simt::ValueId> low;
    simt::ValueId high;
  };
  struct Assumed {
    std::map<simt::ValueId, simt::ValueId> equals;
    std::vector<Order> orders;
  };
  /// A value that each iteration of a loop moves one way.
  struct Counter {
    simt::ValueId value;
    simt::ValueId start;
    Polynomial step; ///< Positive, unless it is a constant.
    int64_t least;   ///< The step that is nearest to zero.
  };

  bool shows(const Access& earlier, const Access& later, const Assumed& assumed);
  /// In a later iteration of `loop`, or without one in the same iteration of all common loops.
  bool showsApart(const Access& earlier, const Access& later, const simt::Op* loop, const Assumed& assumed);
  std::vector<Assumed> candidates(const Access& a, const Access& b) const;
  std::vector<Counter> countersOf(const simt::Op& loop);
  /// Its index, with each counter that was narrowed in its own width again.
  Polynomial overCounters(const Access& access) const;
  bool isSize(simt::ValueId value) const;

  const simt::Kernel& kernel_;
  const Facts& facts_;
  const std::vector<simt::AxisSet>& axes_;
  const Overlaps& overlaps_;
  const Accesses& accesses_;
  Assumed assumed_;
  std::vector<LaunchCondition> stepLimits_;
  int proofsLeft_ = 300;
};

} // namespace tilescope::analysis
