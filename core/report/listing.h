#pragma once

#include "core/base/tokens.h"
#include "core/report/report.h"

#include <map>
#include <set>

namespace tilescope::report {

/// A file's source and its conversion, cut to one kernel at a time.
class Listings {
public:
  /// The file must outlive it. With `mostBytes`, a listing is plain text without the launcher, cut off at that length.
  Listings(const ReportedFile& file, Format format, std::optional<size_t> mostBytes);

  /// The kernel's own lines, and those elsewhere in the file that anything in the report points at. In HTML, line 7
  /// has the id `ID-7`.
  std::string source(const KernelResult& kernel, std::string_view id) const;
  /// Each line names the source lines that it stands for. Empty for a refused kernel.
  std::string code(const KernelResult& kernel, std::string_view id) const;
  /// The whole converted file.
  std::string module() const;

private:
  std::vector<std::string> linesOf(std::string_view text, Syntax syntax) const;
  /// For each source line that the code stands for.
  std::map<int, int> tintsOf(const KernelResult& kernel) const;
  std::set<int> shownLines(const KernelResult& kernel) const;
  std::vector<int> codeLines(const KernelResult& kernel) const;
  std::string finished(std::string text, std::string_view language) const;

  const Conversion& conversion_;
  bool isHtml_;
  bool isLinked_; ///< Each line is an element of its own, in colour.
  std::optional<size_t> mostBytes_;
  std::vector<std::string> source_;
  std::vector<std::string> code_;
};

/// In UTF-8; empty if the file is not text.
std::string sourceTextOf(const ReportedFile& file);

} // namespace tilescope::report
