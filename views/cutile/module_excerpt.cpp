#include "views/cutile/module_excerpt.h"

#include "core/convert/conversion.h"

namespace tilescope::views {

ModuleExcerpt excerptOf(const Conversion& conversion, const KernelResult& kernel) {
  const std::string& code = conversion.code;
  const LineSpan own{kernel.firstLine, kernel.lastLine};
  std::vector<LineSpan> spans = deviceFunctions(code, conversion.sourceLines, own);
  std::erase_if(spans, [&](const LineSpan& span) { return span.last >= own.first && span.first <= own.last; });
  spans.insert(std::ranges::lower_bound(spans, own.first, {}, &LineSpan::first), own);

  ModuleExcerpt excerpt{"# This is one kernel's part of a long module.\n", {{}}};
  size_t begin = 0;
  int line = 1;
  for (const LineSpan& span : spans) {
    excerpt.text += "\n\n";
    excerpt.sourceLines.resize(excerpt.sourceLines.size() + 2);
    const int first = static_cast<int>(excerpt.sourceLines.size()) + 1;
    if (span == own) excerpt.own = {first, first + own.last - own.first};
    for (; line <= span.last; ++line) {
      const size_t end = code.find('\n', begin) + 1;
      if (line >= span.first) {
        excerpt.text.append(code, begin, end - begin);
        excerpt.sourceLines.push_back(conversion.sourceLines[line - 1]);
      }
      begin = end;
    }
  }
  return excerpt;
}

} // namespace tilescope::views
