#pragma once

#include <string_view>
#include <vector>

namespace tilescope {

/// Lines count from 1, and both ends are included.
struct LineSpan {
  int first = 0;
  int last = 0;

  bool operator==(const LineSpan&) const = default;
};

/// The part of an emitted module that stands for one kernel's device code, in order: the `@ct.kernel` functions within
/// `own`, and the functions that they call and that come from the source. `sourceLines` has a row for each line.
std::vector<LineSpan> deviceFunctions(std::string_view module, const std::vector<std::vector<int>>& sourceLines,
                                      const LineSpan& own);

} // namespace tilescope
