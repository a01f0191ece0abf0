#pragma once

#include "core/mapping/focus.h"

namespace tilescope::mapping {

/// Why an element or a thread is lit.
enum Mark : uint8_t {
  OfBlockEver = 1, ///< The block, or the tile block, accesses it in some phase.
  OfBlock = 2,     ///< It does so in the phase that is shown.
  OfWarp = 4,
  OfThread = 8,
  Related = 16 ///< The focus depends on it, or it on the focus.
};

using Marks = std::vector<uint8_t>;

/// What both sides of the picture light for a focus.
struct Highlight {
  std::vector<Marks> cuda; ///< For each array, by cell, as is the next.
  std::vector<Marks> tiles;
  Marks threads;                 ///< Of the block. Those that handle a related value are related.
  std::vector<int> tileAccesses; ///< Those of the tile block that do the work of the phase.
  std::vector<int> lines;        ///< Of the related accesses.
};

/// For one phase of the focus's block, or for all. In a phase, a thread that reads a copy of an element from shared
/// memory counts as reading the element, and only what the block has read so far is related.
Highlight highlightOf(const Mapping& mapping, const Focus& focus, std::optional<int> phase);

} // namespace tilescope::mapping
