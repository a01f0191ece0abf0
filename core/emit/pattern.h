#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tilescope::emit {

/// A line of Python, cut into the tokens in which instantiations may differ, its *holes*, and the text between them.
class Pattern {
public:
  enum class Hole : char {
    Number = '#', ///< Also `None`, as the value of a hint.
    Dtype = '@',  ///< `ct.float16`, or `"float16"`.
    Name = '$'
  };

  /// `isName` picks the identifiers that are holes. Attributes and the names of keyword arguments never are.
  Pattern(std::string_view code, const std::function<bool(const std::string&)>& isName);

  const std::vector<std::string>& holes() const { return holes_; }
  Hole kindOf(size_t hole) const { return kinds_[hole]; }
  /// Equal for lines that differ only in their holes.
  const std::string& shape() const { return shape_; }
  /// With expressions in the holes, in brackets where they need them.
  std::string filled(const std::vector<std::string>& expressions) const;

private:
  std::vector<std::string> between_;
  std::vector<std::string> holes_;
  std::vector<Hole> kinds_;
  std::string shape_;
};

/// The parts between the separators that stand outside all brackets and strings.
std::vector<std::string> splitOutsideBrackets(std::string_view code, std::string_view separator);

} // namespace tilescope::emit
