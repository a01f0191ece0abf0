#pragma once

#include <vector>

namespace tilescope {

/// Lines and columns count from 1, and the end is one past the last character. Line 0 means unknown.
struct SourceRange {
  int file = 0; ///< Index into the module's files; 0 is the user's own.
  int line = 0;
  int column = 0;
  int endLine = 0;
  int endColumn = 0;

  bool operator==(const SourceRange&) const = default;
};

/// Where an op came from: its own range, then the calls it was inlined through, innermost first.
struct Origin {
  SourceRange range;
  std::vector<SourceRange> inlinedAt;

  bool operator==(const Origin&) const = default;
};

using Origins = std::vector<Origin>;

/// The innermost range in the user's own file, or else the op's own range.
SourceRange userRange(const Origin& origin);
/// The user range of the first origin; unknown if there is none.
SourceRange userRange(const Origins& origins);
/// Every line of the user's own file on which an origin or one of its calls starts, ascending.
std::vector<int> userLines(const Origins& origins);
void mergeOrigins(Origins& into, const Origins& from);

} // namespace tilescope
