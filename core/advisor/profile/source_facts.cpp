#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

std::string_view SourceFacts::textOf(const SourceRange& range) const {
  const auto offsetOf = [&](int line, int column) {
    size_t start = 0;
    for (; line > 1 && start != std::string_view::npos; --line)
      if (start = text.find('\n', start); start != std::string_view::npos) ++start;
    return start == std::string_view::npos ? start : start + column - 1;
  };
  if (range.file != 0 || range.line < 1 || range.column < 1 || range.endColumn < 1) return {};
  const size_t first = offsetOf(range.line, range.column);
  const size_t end = offsetOf(range.endLine, range.endColumn);
  return first <= end && end <= text.size() ? text.substr(first, end - first) : std::string_view();
}

} // namespace tilescope::advisor
