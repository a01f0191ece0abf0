#pragma once

#include <string>
#include <vector>

namespace tilescope::emit {

constexpr size_t maxLineLength = 120;

struct Line {
  std::string text;
  std::vector<int> sourceLines;
};

/// Python text being written, with the source lines that each of its lines stands for.
class Lines {
public:
  /// One statement, or the head of a compound one. It is wrapped inside its brackets if it is too long.
  void code(int depth, const std::string& code, const std::vector<int>& sourceLines = {},
            const std::string& comment = "");
  /// These two take users' text.
  void comment(int depth, std::string_view text);
  void docstring(int depth, std::string_view text, const std::vector<int>& sourceLines = {});
  void verbatim(std::string_view text);
  void blank(int count = 1);
  void append(const Lines& other);

  const std::vector<Line>& all() const { return lines_; }
  int count() const { return static_cast<int>(lines_.size()); }
  std::string text() const;

private:
  std::vector<Line> lines_;
};

/// "line 4", or "lines 4, 6-8".
std::string describeLines(const std::vector<int>& sourceLines);

} // namespace tilescope::emit
