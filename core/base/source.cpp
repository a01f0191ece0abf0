#include "core/base/source.h"

#include <algorithm>
#include <set>

namespace tilescope {

SourceRange userRange(const Origin& origin) {
  if (origin.range.file == 0) return origin.range;
  for (const SourceRange& call : origin.inlinedAt)
    if (call.file == 0) return call;
  return origin.range;
}

SourceRange userRange(const Origins& origins) { return origins.empty() ? SourceRange{} : userRange(origins.front()); }

std::vector<int> userLines(const Origins& origins) {
  std::set<int> lines;
  auto add = [&](const SourceRange& range) {
    if (range.file == 0 && range.line > 0) lines.insert(range.line);
  };
  for (const Origin& origin : origins) {
    add(origin.range);
    std::ranges::for_each(origin.inlinedAt, add);
  }
  return {lines.begin(), lines.end()};
}

void mergeOrigins(Origins& into, const Origins& from) {
  for (const Origin& origin : from)
    if (std::ranges::find(into, origin) == into.end()) into.push_back(origin);
}

} // namespace tilescope
