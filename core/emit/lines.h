#pragma once

#include <string>
#include <vector>

namespace tilescope::emit {

constexpr size_t maxLineLength = 120;

struct Line {
  std::string text;
  std::vector<int> sourceLines;
};

/// What was given to `Lines`, before it was wrapped.
struct Unwrapped {
  enum class Kind { Code, Comment, Docstring };

  Kind kind = Kind::Code;
  int depth = 0;
  std::string text;
  std::vector<int> sourceLines;
  std::string comment;
};

/// Python text being written, with the source lines that each of its lines stands for.
class Lines {
public:
  /// One statement, or the head of a compound one. It is wrapped inside its brackets if it is too long.
  void code(int depth, const std::string& code, const std::vector<int>& sourceLines = {},
            const std::string& comment = "");
  /// The head of an `if` or an `elif`.
  void condition(int depth, const std::string& keyword, const std::string& test, const std::string& comment = "");
  /// These two take users' text.
  void comment(int depth, std::string_view text);
  void docstring(int depth, std::string_view text, const std::vector<int>& sourceLines = {});
  void verbatim(std::string_view text);
  void blank(int count = 1);
  void append(const Lines& other);
  void add(const Unwrapped& item);

  /// Without verbatim and blank lines.
  const std::vector<Unwrapped>& unwrapped() const { return unwrapped_; }
  const std::vector<Line>& all() const { return lines_; }
  int count() const { return static_cast<int>(lines_.size()); }
  std::string text() const;

private:
  std::vector<Line> lines_;
  std::vector<Unwrapped> unwrapped_;
};

/// "line 4", or "lines 4, 6-8".
std::string describeLines(const std::vector<int>& sourceLines);

} // namespace tilescope::emit
