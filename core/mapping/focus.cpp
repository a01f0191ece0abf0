#include "core/mapping/focus.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace tilescope::mapping {
namespace {

bool isGlobal(const Mapping& mapping, const Access& access) { return !mapping.arrays[access.array].isShared(); }

/// Of the tile blocks that access the element as the thread does, the one that shares the most elements with its block.
int tileBlockOf(const Mapping& mapping, int block, Element element, bool writes) {
  std::vector<int> candidates;
  for (int number = 0; number < std::ssize(mapping.tileBlocks); ++number)
    if (std::ranges::any_of(mapping.tileBlocks[number].accesses, [&](const TileAccess& access) {
          return access.array == element.array && access.writes == writes &&
                 std::ranges::find(access.cells, element.cell) != access.cells.end();
        }))
      candidates.push_back(number);
  if (candidates.size() < 2) return candidates.empty() ? -1 : candidates.front();

  std::vector<std::vector<uint8_t>> isOfBlock;
  isOfBlock.reserve(mapping.arrays.size());
  for (const Array& array : mapping.arrays) isOfBlock.emplace_back(array.cells());
  for (const Access& access : mapping.accessesOf(block))
    if (access.cell >= 0) isOfBlock[access.array][access.cell] = 1;
  std::vector<int64_t> overlaps;
  for (const int candidate : candidates) {
    int64_t& overlap = overlaps.emplace_back();
    for (const TileAccess& access : mapping.tileBlocks[candidate].accesses)
      for (const int32_t cell : access.cells) overlap += isOfBlock[access.array][cell];
  }
  return candidates[std::ranges::max_element(overlaps) - overlaps.begin()];
}

/// The first write of global memory, or else the first read, by a thread of the block or by any.
const Access* typicalAccess(const Mapping& mapping, int block, std::optional<int> thread) {
  const Access* found = nullptr;
  for (const Access& access : mapping.accessesOf(block)) {
    if (access.thread != thread.value_or(access.thread) || !isGlobal(mapping, access) || access.cell < 0) continue;
    const auto rankOf = [&](const Access& one) { return one.writes ? mapping.arrays[one.array].cells() : 0; };
    if (found == nullptr || rankOf(access) > rankOf(*found)) found = &access;
  }
  return found;
}

int tileBlockNear(const Mapping& mapping, int block) {
  const Access* typical = typicalAccess(mapping, block, std::nullopt);
  return typical == nullptr ? -1 : tileBlockOf(mapping, block, {typical->array, typical->cell}, typical->writes);
}

/// Fills in the role and what is related, and gives the accesses that play that role.
std::vector<uint32_t> relate(const Mapping& mapping, Focus& focus) {
  const Element element = *focus.element;
  const bool isShared = mapping.arrays[element.array].isShared();
  const size_t end = isShared ? mapping.blocks[focus.block].endAccess : mapping.accesses.size();
  std::array<std::vector<uint32_t>, 2> found;
  for (size_t number = isShared ? mapping.blocks[focus.block].firstAccess : 0; number < end; ++number)
    if (const Access& access = mapping.accesses[number]; access.cell == element.cell && access.array == element.array)
      found[access.writes].push_back(number);
  const auto& [reads, writes] = found;
  if (!writes.empty()) {
    focus.role = Focus::Role::Result;
    focus.related = mapping.flow.accessesBehind(mapping.accesses[writes.back()].node);
    return writes;
  }
  if (reads.empty()) return {};
  std::vector<NodeId> nodes;
  for (const uint32_t read : reads) nodes.push_back(mapping.accesses[read].node);
  focus.role = Focus::Role::Input;
  focus.related = mapping.flow.accessesAfter(nodes);
  return reads;
}

int threadsOf(const Mapping& mapping, const std::vector<uint32_t>& accesses) {
  std::set<std::pair<int, int>> threads;
  for (const uint32_t access : accesses) threads.emplace(mapping.blockOf(access), mapping.accesses[access].thread);
  return static_cast<int>(threads.size());
}

} // namespace

Focus focusOn(const Mapping& mapping, Element element, const Focus& near) {
  Focus focus{.element = element, .block = near.block, .thread = near.thread, .tileBlock = near.tileBlock};
  const std::vector<uint32_t> accesses = relate(mapping, focus);
  if (accesses.empty()) return focus;
  // Many blocks may read an input. Staying in the same one keeps the picture still.
  const auto isNear = [&](uint32_t access) { return mapping.blockOf(access) == near.block; };
  const auto inSameBlock = std::ranges::find_if(accesses, isNear);
  const uint32_t chosen = inSameBlock != accesses.end() ? *inSameBlock : accesses.front();
  focus.block = mapping.blockOf(chosen);
  focus.thread = mapping.accesses[chosen].thread;
  focus.threads = threadsOf(mapping, accesses);
  if (!mapping.arrays[element.array].isShared())
    focus.tileBlock = tileBlockOf(mapping, focus.block, element, focus.role == Focus::Role::Result);
  return focus;
}

Focus focusOnThread(const Mapping& mapping, int block, int thread) {
  Focus focus{.block = block, .thread = thread};
  const Access* typical = typicalAccess(mapping, block, thread);
  if (typical == nullptr) {
    focus.tileBlock = tileBlockNear(mapping, block);
    return focus;
  }
  focus.element = Element{typical->array, typical->cell};
  focus.threads = threadsOf(mapping, relate(mapping, focus));
  focus.tileBlock = tileBlockOf(mapping, block, *focus.element, typical->writes);
  // The thread only reads an element that another one writes.
  if (!typical->writes && focus.role == Focus::Role::Result)
    return {.block = block, .thread = thread, .tileBlock = focus.tileBlock};
  return focus;
}

Focus focusOnTileBlock(const Mapping& mapping, int tileBlock) {
  const std::vector<TileAccess>& accesses = mapping.tileBlocks[tileBlock].accesses;
  const auto largest = std::ranges::max_element(
      accesses, {}, [](const TileAccess& access) { return std::pair(access.writes, access.cells.size()); });
  Focus focus = largest == accesses.end() ? Focus{} : focusOn(mapping, {largest->array, largest->cells.front()}, {});
  focus.tileBlock = tileBlock;
  return focus;
}

Focus firstFocus(const Mapping& mapping) {
  const auto sizeOf = [](const Array& array) { return std::tuple(!array.isShared(), array.isWritten, array.cells()); };
  const int array = std::ranges::max_element(mapping.arrays, {}, sizeOf) - mapping.arrays.begin();
  const auto counts = [&](const Access& access) {
    return access.array == array && access.writes == mapping.arrays[array].isWritten && access.cell >= 0;
  };
  std::vector<int> busiest;
  int64_t most = 0;
  for (int block = 0; block < std::ssize(mapping.blocks); ++block) {
    const int64_t count = std::ranges::count_if(mapping.accessesOf(block), counts);
    if (count > most) busiest.clear();
    if (count >= most) busiest.push_back(block);
    most = std::max(most, count);
  }
  if (most == 0) return {};
  const int block = busiest[busiest.size() * 3 / 8];
  auto ofBlock = mapping.accessesOf(block) | std::views::filter(counts);
  return focusOn(mapping, {array, std::ranges::next(ofBlock.begin(), most * 2 / 5)->cell}, {.block = block});
}

bool isRelevant(const Focus& focus, const Access& access) {
  return access.cell >= 0 && access.writes == (focus.role == Focus::Role::Input);
}

std::vector<Part> partsOf(const Mapping& mapping, const Focus& focus) {
  std::vector<Part> parts(mapping.arrays.size());
  std::vector<std::vector<bool>> isSeen(parts.size());
  for (const uint32_t number : focus.related) {
    const Access& access = mapping.accesses[number];
    if (!isRelevant(focus, access) || !isGlobal(mapping, access)) continue;
    const Array& array = mapping.arrays[access.array];
    isSeen[access.array].resize(array.cells());
    if (isSeen[access.array][access.cell]) continue;
    isSeen[access.array][access.cell] = true;
    const int64_t element = array.elementAt(access.cell);
    const int64_t row = array.isFlat ? 0 : element / array.columns, column = element - row * array.columns;
    Part& part = parts[access.array];
    if (part.count++ == 0) part = {access.array, 1, {row, row}, {column, column}};
    part.rows = {std::min(part.rows[0], row), std::max(part.rows[1], row)};
    part.columns = {std::min(part.columns[0], column), std::max(part.columns[1], column)};
  }
  std::erase_if(parts, [](const Part& part) { return part.count == 0; });
  return parts;
}

std::optional<Product> productIn(const Mapping& mapping, const Focus& focus) {
  if (focus.role != Focus::Role::Result) return std::nullopt;
  const Array& result = mapping.arrays[focus.element->array];
  const int64_t row = focus.element->cell / result.columns, column = focus.element->cell % result.columns;
  std::optional<int> left, right;
  for (const Part& part : partsOf(mapping, focus)) {
    const Array& array = mapping.arrays[part.array];
    if (&array == &result || array.isFlat || part.count < 2) continue;
    if (part.rows[0] != part.rows[1] && part.columns[0] != part.columns[1]) return std::nullopt;
    if (part.rows == std::array{row, row} && array.rows() == result.rows()) left = part.array;
    if (part.columns == std::array{column, column} && array.columns == result.columns) right = part.array;
  }
  return left && right ? std::optional(Product{*left, *right, focus.element->array}) : std::nullopt;
}

} // namespace tilescope::mapping
