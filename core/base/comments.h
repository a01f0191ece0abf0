#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tilescope {

/// The comments of one C or C++ file that are worth keeping: no licences, commented-out code or rulers.
class Comments {
public:
  /// Lines of text, without the marks of a comment.
  using Text = std::vector<std::string>;

  /// A comment, with the lines of the code that it is about.
  struct Remark {
    Text text;
    int firstLine = 0;
    int lastLine = 0;
    bool startsParagraph = false; ///< A blank line stands above it.
    bool isOnDefinition = false;  ///< It is about a function as a whole, or about one of its parameters.
    bool isOnBlock = false;       ///< It is about a loop, a branch or a function, with all that this holds.
    std::string variable;         ///< The one that its code declares, or the parameter that it follows.
    int definition = 0;           ///< The first line of the function that it is in or on.
  };

  explicit Comments(std::string_view text);

  /// In the file's order.
  const std::vector<Remark>& remarks() const { return remarks_; }
  /// Within a function: those above the code that starts in the lines from `first` to `last`, or that end these lines.
  Text around(int first, int last) const;
  /// The first line of the function that has this line in its head, or 0.
  int definitionAt(int line) const;
  /// The comment just above that function, and a longer one that opens its body.
  Text onDefinition(int line) const;
  /// "out: [rows, columns]" for each of its parameters that has a comment.
  Text onParameters(int line) const;

private:
  std::vector<Remark> remarks_;
  std::multimap<int, size_t> byLine_; ///< From the line of code that a remark precedes or ends.
  /// From each line that opens a function's body to the function's first line.
  std::map<int, int> heads_;
};

} // namespace tilescope
