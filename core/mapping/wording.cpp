#include "core/mapping/wording.h"

#include "core/sim/simt/thread_faults.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tilescope::mapping {
namespace {

int dimensionsOf(const Dim3& shape) { return shape[2] > 1 ? 3 : shape[1] > 1 ? 2 : 1; }

/// "a, b and c"
std::string listOf(std::vector<std::string> items) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  const std::string last = std::move(items.back());
  items.pop_back();
  return fmt::format("{} and {}", fmt::join(items, ", "), last);
}

/// "one tile", "2 tiles"
std::string counted(int64_t count, std::string_view noun) {
  return count == 1 ? fmt::format("one {}", noun) : fmt::format("{} {}s", formatCount(count), noun);
}

std::string formatTile(const std::vector<int64_t>& shape, std::string_view by = " × ") {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const int64_t extent : shape) extents.push_back(formatCount(extent));
  return extents.empty() ? "1" : fmt::format("{}", fmt::join(extents, by));
}

std::string describePart(const Array& array, const Part& part) {
  const auto [top, bottom] = part.rows;
  const auto [left, right] = part.columns;
  if (part.count == 1)
    return array.isFlat ? fmt::format("{}[{}]", array.name, left) : fmt::format("{}[{}][{}]", array.name, top, left);
  if (part.count == array.elements) return "all of " + array.name;
  if (!part.isRectangle()) return fmt::format("{} of {}", counted(part.count, "element"), array.name);
  if (array.isFlat) return fmt::format("{0}[{1}] to {0}[{2}]", array.name, left, right);
  const auto spanOf = [](std::string_view noun, int64_t first, int64_t last) {
    return first == last ? fmt::format("{} {}", noun, first) : fmt::format("{}s {} to {}", noun, first, last);
  };
  const std::string rows = spanOf("row", top, bottom), columns = spanOf("column", left, right);
  if (right - left + 1 == array.columns) return fmt::format("{} of {}", rows, array.name);
  if ((bottom - top + 1) * array.columns >= array.elements) return fmt::format("{} of {}", columns, array.name);
  return fmt::format("{} in {} of {}", columns, rows, array.name);
}

/// How the threads of a block share one array.
struct Share {
  int64_t threads = 0;
  int64_t fewest = INT64_MAX; ///< Elements of a thread.
  int64_t most = 0;
  int64_t elements = 0;
};

Share shareOf(const Mapping& mapping, int block, int array, bool writes) {
  std::vector<std::pair<int, int32_t>> pairs;
  std::set<int32_t> cells;
  for (const Access& access : mapping.accessesOf(block))
    if (access.array == array && access.writes == writes) {
      pairs.emplace_back(access.thread, access.cell);
      cells.insert(access.cell);
    }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::map<int, int64_t> counts;
  for (const auto& [thread, cell] : pairs) ++counts[thread];
  Share share{.threads = std::ssize(counts), .elements = std::ssize(cells)};
  for (const auto& [thread, count] : counts) {
    share.fewest = std::min(share.fewest, count);
    share.most = std::max(share.most, count);
  }
  return share;
}

std::string describeShare(const Share& share, int64_t threads, bool writes) {
  return fmt::format("{} with {}{}{}", counted(share.threads, share.threads < threads ? "active thread" : "thread"),
                     share.fewest < share.most ? "up to " : "", counted(share.most, writes ? "element" : "input"),
                     share.threads > 1 ? " each" : "");
}

/// The array that best shows how the work is shared out: the result, unless a block reduces far more to it.
std::pair<int, bool> mainUseOf(const Mapping& mapping, const Focus& focus) {
  std::pair main{focus.element->array, focus.role == Focus::Role::Result};
  int64_t elements = shareOf(mapping, focus.block, main.first, main.second).elements;
  if (4 * elements > volume(mapping.blockShape)) return main;
  for (int array = 0; array < std::ssize(mapping.arrays); ++array)
    if (const int64_t read = shareOf(mapping, focus.block, array, false).elements;
        !mapping.arrays[array].isShared() && read > elements) {
      main = {array, false};
      elements = read;
    }
  return main;
}

std::string describeAccessor(const Mapping& mapping, const Focus& focus) {
  std::string text = fmt::format("{} of block {}", nameOfThread(mapping, focus.thread),
                                 formatIndex(mapping.blocks[focus.block].index, mapping.grid));
  if (focus.threads > 1) text += " and " + counted(focus.threads - 1, "other");
  if (focus.tileBlock >= 0 && !mapping.arrays[focus.element->array].isShared())
    text += ", and by tile block " + formatIndex(mapping.tileBlocks[focus.tileBlock].index, mapping.tileGrid);
  return text;
}

} // namespace

std::string formatCount(int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string formatExtents(const Dim3& extents) {
  return formatTile({extents.begin(), extents.begin() + dimensionsOf(extents)});
}

std::string formatIndex(const Dim3& index, const Dim3& shape) {
  if (dimensionsOf(shape) == 1) return std::to_string(index[0]);
  return fmt::format("({})", fmt::join(index.begin(), index.begin() + dimensionsOf(shape), ", "));
}

std::string nameOf(const Mapping& mapping, Element element) {
  const Array& array = mapping.arrays[element.array];
  const int64_t at = array.elementAt(element.cell);
  if (array.isFlat) return fmt::format("{}[{}]", array.name, at);
  return fmt::format("{}[{}][{}]", array.name, at / array.columns, at % array.columns);
}

std::string shapeOf(const Array& array) {
  if (array.isFlat) return formatCount(array.elements);
  return formatTile({(array.elements + array.columns - 1) / array.columns, array.columns});
}

std::string nameOfThread(const Mapping& mapping, int thread) {
  return "thread " + formatIndex(sim::coordinates(thread, mapping.blockShape), mapping.blockShape);
}

std::string describeChange(const Mapping& mapping, const Focus& focus) {
  if (!focus.element) return {};
  const auto [array, writes] = mainUseOf(mapping, focus);
  const Share share = shareOf(mapping, focus.block, array, writes);
  const std::string threads = describeShare(share, volume(mapping.blockShape), writes);
  std::vector<const TileAccess*> tiles;
  if (focus.tileBlock >= 0)
    for (const TileAccess& access : mapping.tileBlocks[focus.tileBlock].accesses)
      if (access.array == array && access.writes == writes) tiles.push_back(&access);
  if (tiles.empty()) return fmt::format("Each block has {}.", threads);

  const TileAccess& tile =
      **std::ranges::max_element(tiles, {}, [](const TileAccess* one) { return one->cells.size(); });
  const auto size = std::ssize(tile.cells) + tile.unusedElements;
  const bool isEven = share.threads == volume(mapping.blockShape) && share.fewest == share.most;
  const bool holdsWholeBlocks = size % share.elements == 0 && size / share.elements <= volume(mapping.grid);
  const int64_t used = tile.isWholeTile && isEven && holdsWholeBlocks ? size : std::ssize(tile.cells);
  std::string change = fmt::format("{} became {}", threads, counted((share.elements + size - 1) / size, "tile"));
  if (used > share.elements)
    change = used % share.elements == 0 ? fmt::format("{} blocks of {} became one tile", used / share.elements, threads)
                                        : threads + " became part of a tile";
  change.front() = static_cast<char>(std::toupper(change.front()));
  std::string_view rest;
  if (std::ranges::any_of(mapping.arrays, &Array::isShared))
    rest = mapping.usesScratch ? ", and shared memory became a scratch array" : ", with no shared memory";
  return fmt::format("{} of {}{}.", change, formatTile(tile.shape), rest);
}

std::string describeSizes(const Mapping& mapping) {
  std::vector<std::string> sentences = mapping.caveats;
  sentences.push_back(
      fmt::format("Simulated {} {}.", mapping.isOwnLaunch ? "with" : "at small sizes:", mapping.launch));
  std::vector<std::string> usual;
  for (const TileExtent& extent : mapping.tileExtents)
    if (extent.here != extent.usual) usual.push_back(fmt::format("{} = {}", extent.name, extent.usual));
  if (!usual.empty()) sentences.push_back(fmt::format("Large sizes get tiles with {}.", listOf(usual)));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string describeFocus(const Mapping& mapping, const Focus& focus) {
  if (!focus.element)
    return fmt::format("In block {}, {} writes no result.",
                       formatIndex(mapping.blocks[focus.block].index, mapping.grid),
                       nameOfThread(mapping, focus.thread));
  const std::string name = nameOf(mapping, *focus.element);
  const std::string_view end = mapping.isCutShort ? ", as far as the trace goes." : ".";
  if (focus.role == Focus::Role::Untouched) return fmt::format("No thread reads or writes {}{}", name, end);
  std::vector<std::string> parts;
  for (const Part& part : partsOf(mapping, focus)) parts.push_back(describePart(mapping.arrays[part.array], part));
  if (focus.role == Focus::Role::Input)
    return fmt::format("{} is read by {}. It affects {}{}", name, describeAccessor(mapping, focus),
                       parts.empty() ? "no result" : listOf(parts), end);
  return fmt::format("{} is written by {}. It depends on {}{}", name, describeAccessor(mapping, focus),
                     parts.empty() ? "no array" : listOf(parts), end);
}

std::string describePhase(const Mapping& mapping, int block, int phase) {
  std::vector<std::array<bool, 2>> uses(mapping.arrays.size());
  for (const Access& access : mapping.accessesOf(block))
    if (access.phase == phase) uses[access.array][access.writes] = true;
  std::vector<std::string> deeds;
  for (const bool writes : {false, true}) {
    std::vector<std::string> names;
    for (size_t array = 0; array < uses.size(); ++array)
      if (uses[array][writes]) names.push_back(mapping.arrays[array].name);
    if (!names.empty()) deeds.push_back((writes ? "writes " : "reads ") + listOf(names));
  }
  if (mapping.blocks[block].phases[phase].endsAtBarrier) deeds.emplace_back("then waits at a barrier");
  return fmt::format("{}", fmt::join(deeds, ", "));
}

std::vector<TileStep> stepsOfTileBlock(const Mapping& mapping, const Focus& focus, const Highlight& highlight) {
  std::vector<TileStep> steps;
  if (focus.tileBlock < 0) return steps;
  const std::vector<TileAccess>& accesses = mapping.tileBlocks[focus.tileBlock].accesses;
  for (int number = 0; number < std::ssize(accesses); ++number) {
    const TileAccess& access = accesses[number];
    const std::string text =
        fmt::format("{} {} {}", access.function, mapping.arrays[access.array].name, formatTile(access.shape, "×"));
    auto step = std::ranges::find(steps, text, &TileStep::text);
    if (step == steps.end()) step = steps.insert(step, {text});
    if (std::ranges::binary_search(highlight.tileAccesses, number)) step->current.push_back(step->runs);
    ++step->runs;
    addLines(step->lines, access.lines);
  }
  return steps;
}

} // namespace tilescope::mapping
