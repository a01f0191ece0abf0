#include "core/advisor/profile/padding.h"

#include "core/base/tokens.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tilescope::advisor {
namespace {

constexpr int64_t bankRowBytes = int64_t{bankCount} * bankBytes;

using Shape = std::vector<int64_t>;

int64_t elementsIn(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

/// How many subscripts follow this place.
size_t subscriptsAt(std::string_view text, size_t at) {
  size_t count = 0;
  for (int depth = 0; at < text.size(); ++at) {
    if (text[at] == '[')
      count += depth++ == 0 ? 1 : 0;
    else if (text[at] == ']' && depth > 0)
      --depth;
    else if (depth == 0 && text[at] != ' ')
      break;
  }
  return count;
}

/// Longer rows change the meaning of code that reaches the array through a pointer of its own, unless that points to
/// one vector.
bool isOnlySubscripted(std::string_view text, const std::string& name, size_t rank, bool movesVectors) {
  bool isMentioned = false;
  for (const Token& token : tokensOf(text)) {
    const size_t at = token.beginIn(text), end = token.endIn(text);
    if (at == 0 || !token.is(name)) continue;
    const size_t lineStart = text.rfind('\n', at) + 1;
    const size_t before = text.find_last_not_of(" (", at - 1);
    const bool takesAddress =
        before != std::string_view::npos && before > 0 && text[before] == '&' && text[before - 1] != '&';
    const size_t next = text.find_first_of(";=", end);
    const bool isCast = text.rfind('*', at) != std::string_view::npos && text.rfind('*', at) >= lineStart &&
                        next != std::string_view::npos;
    if (subscriptsAt(text, end) != rank || (takesAddress && !(movesVectors && isCast))) return false;
    isMentioned = true;
  }
  return isMentioned;
}

/// Rewrites the last extent of the declaration.
std::optional<SourceEdit> editFor(const simt::Buffer& buffer, const SourceFacts& source, int elements) {
  const std::string_view declaration = source.textOf(buffer.declared);
  const size_t open = declaration.rfind('[');
  if (!declaration.ends_with(']') || open == std::string_view::npos) return std::nullopt;
  const std::string_view extent = declaration.substr(open + 1, declaration.size() - open - 2);
  if (extent.find_first_of("\n]") != std::string_view::npos) return std::nullopt;
  const bool bindsLoosely = extent.find_first_of("<>&|^?=") != std::string_view::npos;
  const int line = buffer.declared.endLine;
  const int end = buffer.declared.endColumn - 1;
  return SourceEdit{{0, line, end - static_cast<int>(extent.size()), line, end},
                    bindsLoosely ? fmt::format("({}) + {}", extent, elements)
                                 : fmt::format("{} + {}", extent, elements)};
}

class PaddingSearch {
public:
  PaddingSearch(const Observation& seen, int buffer) : seen_(seen) {
    for (size_t number = 0; number < seen.accesses.size(); ++number) {
      const AccessProfile& access = seen.profile.accesses[number];
      if (access.buffer != buffer || access.counters.requests == 0) continue;
      accesses_.push_back(number);
      total += access.counters;
      widest = std::max(widest, access.laneBytes);
    }
  }

  /// With `spare` bytes after every `row` bytes, scaled to the launch: the wavefronts, and those beyond the ideal.
  std::pair<double, double> wavefronts(int64_t row, int64_t spare) const {
    std::pair<double, double> sums;
    for (const size_t number : accesses_) {
      const AccessProfile& access = seen_.profile.accesses[number];
      Counters kept;
      for (LaneOffsets offsets : seen_.accesses[number].requests) {
        for (int64_t& offset : offsets)
          if (offset != WarpSample::inactive) offset += offset / row * spare;
        kept += costOf(access.space, access.kind, access.laneBytes, offsets);
      }
      const double actual = static_cast<double>(access.counters.idealTransactions) / kept.efficiency();
      sums.first += actual;
      sums.second += actual - static_cast<double>(access.counters.idealTransactions);
    }
    return sums;
  }

  /// Returns nothing unless some padding of these rows removes at least half of the conflicts.
  std::optional<Padding> best(int64_t row, int64_t elementBytes) const {
    const int64_t step = std::max<int64_t>(widest, elementBytes);
    if (row % widest != 0) return std::nullopt;
    std::optional<Padding> found;
    double bar = wavefronts(row, 0).second / 2;
    for (int64_t spare = step; spare <= bankRowBytes / 2 && bar > 0; spare += step) {
      const auto [after, conflicts] = wavefronts(row, spare);
      if (conflicts > bar) continue;
      bar = conflicts * 0.75;
      found = {row / elementBytes, static_cast<int>(spare / elementBytes), total.transactions, std::llround(after),
               conflicts == 0};
    }
    return found;
  }

  /// For an array without rows: those that the lanes of its accesses step over, and a row of banks.
  std::vector<int64_t> likelyRows() const {
    std::vector<int64_t> rows;
    for (const size_t number : accesses_) {
      const AccessProfile& access = seen_.profile.accesses[number];
      const int64_t step = std::abs(access.sample->offsets[1] - access.sample->offsets[0]);
      if (access.counters.efficiency() < 1 && step >= bankRowBytes / 2 && std::ranges::find(rows, step) == rows.end())
        rows.push_back(step);
    }
    rows.push_back(bankRowBytes);
    return rows;
  }

  Counters total;
  int widest = 1;

private:
  const Observation& seen_;
  std::vector<size_t> accesses_;
};

std::string counted(int elements) { return fmt::format("{} element{}", elements, elements == 1 ? "" : "s"); }

std::optional<Padding> paddingFor(const simt::Kernel& kernel, const SourceFacts& source, const Observation& seen,
                                  const ArrayProfile& array) {
  const PaddingSearch search(seen, array.buffer);
  if (search.total.efficiency() == 1) return std::nullopt;
  Shape shape = declaredShape(kernel, source, array.buffer);
  const int64_t elementBytes = shape.empty() ? array.elementBytes : array.bytes / elementsIn(shape);
  if (auto padding = shape.size() > 1 ? search.best(shape.back() * elementBytes, elementBytes) : std::nullopt) {
    shape.back() += padding->elements;
    padding->advice = fmt::format("Pad each row of '{}' by {}: {}[{}].", array.name, counted(padding->elements),
                                  array.name, fmt::join(shape, "]["));
    if (isOnlySubscripted(source.textOf(kernel.range), array.name, shape.size(), search.widest > elementBytes))
      padding->edit = editFor(kernel.buffers[array.buffer], source, padding->elements);
    return padding;
  }
  std::optional<Padding> best;
  for (const int64_t row : search.likelyRows()) {
    if (row % elementBytes != 0) continue;
    const auto padding = search.best(row, elementBytes);
    if (padding && (!best || padding->wavefrontsAfter < best->wavefrontsAfter)) best = padding;
  }
  if (best)
    best->advice = fmt::format("Pad '{}' by {} after every {}, so that element i is stored at index i + i / {}{}.",
                               array.name, counted(best->elements), best->every, best->every,
                               best->elements == 1 ? "" : fmt::format(" * {}", best->elements));
  return best;
}

} // namespace

Shape declaredShape(const simt::Kernel& kernel, const SourceFacts& source, int wanted) {
  auto shape = source.sharedShapes.begin();
  for (int number = 0; number <= wanted && shape != source.sharedShapes.end(); ++number) {
    const simt::Buffer& buffer = kernel.buffers[number];
    const int64_t elements = elementsIn(*shape);
    const std::string_view declaration = source.textOf(buffer.declared);
    if (buffer.space != simt::MemorySpace::Shared || buffer.isDynamic || elements == 0 ||
        buffer.bytes % elements != 0 || declaration.ends_with(buffer.name))
      continue;
    if (number == wanted) return *shape;
    ++shape;
  }
  return {};
}

void findPaddings(const simt::Kernel& kernel, const SourceFacts& source, Observation& seen) {
  for (ArrayProfile& array : seen.profile.arrays)
    if (array.space == simt::MemorySpace::Shared) array.padding = paddingFor(kernel, source, seen, array);
}

} // namespace tilescope::advisor
