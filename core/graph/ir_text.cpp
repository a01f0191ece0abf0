#include "core/graph/ir_text.h"

#include "core/base/walk.h"
#include "core/simt/spelling.h"
#include "core/simt/text.h"
#include "core/simt/thread_indices.h"
#include "core/tile/ir/printer.h"

#include <algorithm>
#include <map>

namespace tilescope::graph {
namespace {

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1);
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return lines;
}

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

/// Both printers end with the body, an op a line in program order between lines that start with a closing brace. So
/// ops and lines pair up from the end. Yields are left out, since a printer may leave them out.
template <class Body>
Listing linked(std::string text, const Body& body) {
  std::vector<const Origins*> origins;
  walk(body.region, [&](const auto& op) {
    if (op.code != decltype(op.code)::Yield) origins.push_back(&op.origins);
  });
  const std::vector<std::string_view> lines = linesOf(text);
  std::vector<std::vector<int>> sourceLines(lines.size());
  for (size_t line = lines.size(); line-- > 0 && !origins.empty();) {
    const std::string_view words = unindented(lines[line]);
    if (words.starts_with('}') || words.starts_with("yield")) continue;
    sourceLines[line] = userLines(*origins.back());
    origins.pop_back();
  }
  return {std::move(text), std::move(sourceLines)};
}

std::string withoutValueNumbers(std::string_view line) {
  std::string kept;
  bool isInNumber = false;
  for (const char letter : unindented(line)) {
    if (isInNumber && simt::isDigit(letter)) continue;
    isInNumber = letter == '%' || letter == '.';
    if (letter != '.') kept += letter;
  }
  return kept;
}

} // namespace

Listing listingOf(const simt::Kernel& kernel) {
  simt::Kernel asPrinted = kernel;
  simt::extractLinearIndices(asPrinted);
  return linked(simt::printKernel(kernel, {.origins = false}), asPrinted);
}

Listing listingOf(const tile::Program& program, std::string_view name) {
  return linked(tile::printProgram(program, name), program);
}

std::vector<int> linesMissingFrom(const Listing& listing, const Listing& other) {
  std::map<std::string, int> spare;
  for (const std::string_view line : linesOf(other.text)) ++spare[withoutValueNumbers(line)];
  std::vector<int> missing;
  const std::vector<std::string_view> lines = linesOf(listing.text);
  for (int line = 0; line < std::ssize(lines); ++line)
    if (spare[withoutValueNumbers(lines[line])]-- <= 0) missing.push_back(line + 1);
  return missing;
}

} // namespace tilescope::graph
