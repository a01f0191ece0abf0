#pragma once

#include "core/emit/layout.h"

namespace tilescope::emit {

/// The moments, numbered down the Python text, at which a variable holds a value that is still needed.
class LiveRange {
public:
  void add(int first, int last);
  void add(const LiveRange& other);
  bool overlaps(const LiveRange& other) const;
  bool empty() const { return spans_.empty(); }
  int start() const { return spans_.begin()->first; }

private:
  std::map<int, int> spans_; ///< From first to last; they do not overlap.
};

/// One for each value; empty for those that are inlined or gone. A statement reads before it writes, so a value
/// and one computed from its last use do not overlap.
std::vector<LiveRange> liveRanges(const Layout& layout);

} // namespace tilescope::emit
