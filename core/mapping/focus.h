#pragma once

#include "core/mapping/mapping.h"

namespace tilescope::mapping {

struct Element {
  int array = 0;
  int64_t cell = 0;

  bool operator==(const Element&) const = default;
};

/// What the picture is about: an element, with the thread and the tile block that access it.
struct Focus {
  enum class Role { Untouched, Input, Result };

  std::optional<Element> element;
  Role role = Role::Untouched;
  int block = 0;      ///< Among the mapping's.
  int thread = 0;     ///< The first that writes the element, or else reads it.
  int tileBlock = -1; ///< Missing if none accesses the element.
  int threads = 0;    ///< How many write the element, or else read it.
  /// Of a result, the accesses that it depends on. Of an input, those that depend on it.
  std::vector<uint32_t> related;
};

/// An element of a shared array is taken from `near.block`, and one that nobody accesses leaves the thread as it is.
Focus focusOn(const Mapping& mapping, Element element, const Focus& near);
/// On the first result that the thread writes, or else on the first input that it reads.
Focus focusOnThread(const Mapping& mapping, int block, int thread);
Focus focusOnTileBlock(const Mapping& mapping, int tileBlock);
/// On a result that lies away from the edges of its array and of its block.
Focus firstFocus(const Mapping& mapping);

/// The related elements of one global array.
struct Part {
  int array = 0;
  int64_t count = 0;
  std::array<int64_t, 2> rows{}; ///< The first and the last.
  std::array<int64_t, 2> columns{};

  bool isRectangle() const { return count == (rows[1] - rows[0] + 1) * (columns[1] - columns[0] + 1); }
};

/// Whether an access among those that are related is one to show: a read that a result needs, or a write that an input
/// leads to.
bool isRelevant(const Focus& focus, const Access& access);
std::vector<Part> partsOf(const Mapping& mapping, const Focus& focus);

/// The arrays of a matrix multiply, in which each result depends on a row of `left` and a column of `right`.
struct Product {
  int left = 0;
  int right = 0;
  int result = 0;
};

/// Judging by the element in focus.
std::optional<Product> productIn(const Mapping& mapping, const Focus& focus);

} // namespace tilescope::mapping
