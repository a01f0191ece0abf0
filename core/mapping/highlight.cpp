#include "core/mapping/highlight.h"

#include <algorithm>
#include <utility>

namespace tilescope::mapping {
namespace {

/// The read of global memory that a value in shared memory was copied from.
const Access* copiedFrom(const Mapping& mapping, const Access& shared) {
  for (const Access* access = &shared;;) {
    const auto earlier = mapping.flow.accessAt(mapping.flow.sourceOf(access->node));
    if (!earlier) return nullptr;
    access = &mapping.accesses[*earlier];
    if (!mapping.arrays[access->array].isShared()) return access->cell >= 0 ? access : nullptr;
  }
}

class Highlighter {
public:
  Highlighter(const Mapping& mapping, const Focus& focus, std::optional<int> phase)
      : mapping_(mapping), focus_(focus), phase_(phase) {
    for (const Array& array : mapping.arrays) lit_.cuda.emplace_back(array.cells());
    lit_.tiles = uses_ = lit_.cuda;
    lit_.threads.resize(volume(mapping.blockShape));
  }

  Highlight run() && {
    for (const Access& access : mapping_.accessesOf(focus_.block)) markAccess(access);
    for (size_t thread = 0; thread < lit_.threads.size(); ++thread)
      if (!phase_ || lit_.threads[thread] != 0) lit_.threads[thread] = rankOf(static_cast<int>(thread));
    for (const uint32_t number : focus_.related) markRelated(number);
    if (focus_.tileBlock >= 0) markTiles(mapping_.tileBlocks[focus_.tileBlock].accesses);
    return std::move(lit_);
  }

private:
  static uint8_t useOf(bool writes) { return writes ? 2 : 1; }

  uint8_t rankOf(int thread) const {
    return OfBlock | (thread / warpSize == focus_.thread / warpSize ? OfWarp : 0) |
           (thread == focus_.thread ? OfThread : 0);
  }

  void markAccess(const Access& access) {
    if (access.cell < 0) return;
    lit_.cuda[access.array][access.cell] |= OfBlockEver;
    if (access.phase != phase_.value_or(access.phase)) return;
    lit_.threads[access.thread] = OfBlock;
    const bool mayBeCopy = phase_ && !access.writes && mapping_.arrays[access.array].isShared();
    for (const Access* used : {&access, mayBeCopy ? copiedFrom(mapping_, access) : nullptr}) {
      if (used == nullptr) continue;
      lit_.cuda[used->array][used->cell] |= rankOf(access.thread);
      uses_[used->array][used->cell] |= useOf(used->writes);
    }
  }

  void markRelated(uint32_t number) {
    const Access& access = mapping_.accesses[number];
    const Block& block = mapping_.blocks[focus_.block];
    const bool isInBlock = number >= block.firstAccess && number < block.endAccess;
    const int phase = phase_.value_or(access.phase);
    if (access.cell < 0 || (isInBlock && access.phase > phase)) return;
    if (std::exchange(isSiteSeen_[access.site], 1) == 0) addLines(lit_.lines, mapping_.linesOfSites[access.site]);
    const bool isNow = isInBlock && access.phase == phase;
    if (isNow) lit_.threads[access.thread] |= Related;
    const bool isShared = mapping_.arrays[access.array].isShared();
    if (isShared ? !isNow : !isRelevant(focus_, access)) return;
    lit_.cuda[access.array][access.cell] |= Related;
    lit_.tiles[access.array][access.cell] |= Related;
  }

  /// A tile belongs to a phase if it holds elements that the phase uses. Where the conversion loads them several
  /// times, the source lines tell which load it is.
  std::vector<int> tilesOfPhase(const std::vector<TileAccess>& accesses) const {
    const auto isOnItsLines = [&](int number) {
      const std::vector<int>& lines = mapping_.blocks[focus_.block].phases[*phase_].lines;
      return std::ranges::find_first_of(accesses[number].lines, lines) != accesses[number].lines.end();
    };
    std::vector<int> overlapping;
    for (int number = 0; number < std::ssize(accesses); ++number) {
      const TileAccess& access = accesses[number];
      const auto isUsed = [&](int32_t cell) { return (uses_[access.array][cell] & useOf(access.writes)) != 0; };
      if (!phase_ || std::ranges::any_of(access.cells, isUsed)) overlapping.push_back(number);
    }
    if (!phase_) return overlapping;
    std::vector<uint8_t> usesOnItsLines(mapping_.arrays.size());
    for (const int number : overlapping)
      if (isOnItsLines(number)) usesOnItsLines[accesses[number].array] |= useOf(accesses[number].writes);
    std::erase_if(overlapping, [&](int number) {
      return (usesOnItsLines[accesses[number].array] & useOf(accesses[number].writes)) != 0 && !isOnItsLines(number);
    });
    return overlapping;
  }

  void markTiles(const std::vector<TileAccess>& accesses) {
    for (const TileAccess& access : accesses)
      for (const int32_t cell : access.cells) lit_.tiles[access.array][cell] |= OfBlockEver;
    lit_.tileAccesses = tilesOfPhase(accesses);
    for (const int number : lit_.tileAccesses)
      for (const int32_t cell : accesses[number].cells) lit_.tiles[accesses[number].array][cell] |= OfBlock;
  }

  const Mapping& mapping_;
  const Focus& focus_;
  const std::optional<int> phase_;
  Highlight lit_;
  std::vector<Marks> uses_; ///< Whether the phase reads an element, and whether it writes it.
  std::vector<uint8_t> isSiteSeen_ = std::vector<uint8_t>(mapping_.linesOfSites.size());
};

} // namespace

Highlight highlightOf(const Mapping& mapping, const Focus& focus, std::optional<int> phase) {
  return Highlighter(mapping, focus, phase).run();
}

} // namespace tilescope::mapping
