#pragma once

#include <string>
#include <vector>

namespace tilescope::comparison {

/// Some lines of a file.
struct Excerpt {
  std::vector<std::string> lines;
  int firstLine = 1;
};

/// From `first` to `last`, as far as the text goes.
Excerpt excerptOf(std::string_view text, int first, int last);

/// A line of a unified diff. One that is in neither text stands for unchanged lines that are left out.
struct DiffLine {
  int before = 0; ///< Its number in that text, or 0 if it is not there.
  int after = 0;
  std::string text;

  bool isRemoved() const { return before > 0 && after == 0; }
  bool isAdded() const { return before == 0 && after > 0; }
};

/// The fewest removed and added lines, with `context` lines around them. Empty if the texts are the same.
std::vector<DiffLine> diffLines(const Excerpt& before, const Excerpt& after, int context);

} // namespace tilescope::comparison
