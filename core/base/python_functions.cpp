#include "core/base/python_functions.h"

#include "core/base/tokens.h"

#include <algorithm>

namespace tilescope {
namespace {

/// At the top level, with its decorators.
struct Function {
  std::string_view name;
  LineSpan lines;
  size_t begin = 0; ///< Offsets in the module.
  size_t end = 0;
  bool isKernel = false;
};

/// By indentation alone, since tokens for all of a long module would take too long.
std::vector<Function> functionsOf(std::string_view module) {
  std::vector<Function> functions;
  bool isInFunction = false;
  int number = 0;
  for (size_t begin = 0, end = 0; begin < module.size(); begin = end + 1) {
    end = std::min(module.find('\n', begin), module.size());
    const std::string_view line = module.substr(begin, end - begin);
    ++number;
    if (line.empty()) continue;
    const bool isDefinition = line.starts_with("def ");
    if (isDefinition || line.starts_with('@')) {
      if (!isInFunction || !functions.back().name.empty()) functions.push_back({.lines = {number}, .begin = begin});
      isInFunction = true;
      if (isDefinition) functions.back().name = line.substr(4, line.find('(') - 4);
      if (line.starts_with("@ct.kernel")) functions.back().isKernel = true;
    } else if (!line.starts_with(' ') && !line.starts_with(')')) {
      isInFunction = false;
    }
    if (!isInFunction) continue;
    functions.back().lines.last = number;
    functions.back().end = end;
  }
  return functions;
}

} // namespace

std::vector<LineSpan> deviceFunctions(std::string_view module, const std::vector<std::vector<int>>& sourceLines,
                                      const LineSpan& own) {
  const std::vector<Function> functions = functionsOf(module);
  const auto comesFromSource = [&](const Function& function) {
    for (int line = function.lines.first; line <= std::min<int>(function.lines.last, sourceLines.size()); ++line)
      if (!sourceLines[line - 1].empty()) return true;
    return false;
  };
  std::vector<const Function*> found;
  for (const Function& function : functions)
    if (function.isKernel && function.lines.last >= own.first && function.lines.first <= own.last)
      found.push_back(&function);
  for (size_t next = 0; next < found.size(); ++next) {
    std::vector<std::string_view> words;
    for (const Token& token :
         tokensOf(module.substr(found[next]->begin, found[next]->end - found[next]->begin), Syntax::Python))
      if (token.kind == Token::Kind::Word) words.push_back(token.text);
    std::ranges::sort(words);
    for (const Function& other : functions)
      if (!other.isKernel && std::ranges::binary_search(words, other.name) && comesFromSource(other) &&
          std::ranges::count(found, &other) == 0)
        found.push_back(&other);
  }
  std::ranges::sort(found);
  std::vector<LineSpan> spans(found.size());
  std::ranges::transform(found, spans.begin(), &Function::lines);
  return spans;
}

} // namespace tilescope
