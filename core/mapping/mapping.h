#pragma once

#include "core/base/dim3.h"
#include "core/mapping/dataflow.h"

#include <string>

namespace tilescope::mapping {

/// An array in global or shared memory, as rows of elements. Its *cells* are its elements, counted along the rows that
/// are shown.
struct Array {
  std::string name;
  int buffer = 0;     ///< The kernel's first that stands for it.
  int parameter = -1; ///< None for a shared array.
  int elementBytes = 4;
  int64_t elements = 0;
  int64_t columns = 1;
  bool isFlat = true; ///< It has one dimension.
  /// Of an array that is mostly left alone, the rows that are not; otherwise empty. A flat one has rows only for this.
  std::vector<int64_t> shownRows;
  bool isRead = false;
  bool isWritten = false;
  std::vector<int> lines; ///< Of the source, that access it.

  bool isShared() const { return parameter < 0; }
  int64_t rows() const { return shownRows.empty() ? (elements + columns - 1) / columns : std::ssize(shownRows); }
  int64_t cells() const { return shownRows.empty() ? elements : rows() * columns; }
  /// -1 if the element is not shown.
  int64_t cellOf(int64_t element) const;
  int64_t elementAt(int64_t cell) const;
};

/// One thread's read or write of one element.
struct Access {
  int32_t cell = 0;
  NodeId node = 0;
  uint32_t site = 0; ///< Its instruction.
  uint16_t array = 0;
  uint16_t phase = 0;
  uint16_t thread = 0; ///< In its block, as CUDA numbers them.
  bool writes = false;
};

/// What a block does from one barrier to the next, or else in one iteration of an outer loop.
struct Phase {
  std::vector<int> lines; ///< Of its accesses.
  bool endsAtBarrier = false;
};

struct Block {
  Dim3 index{};
  size_t firstAccess = 0;
  size_t endAccess = 0;
  std::vector<Phase> phases;
};

/// A load, store, gather, scatter or atomic of a tile block.
struct TileAccess {
  int array = 0;
  int site = 0; ///< The same for all runs of one op.
  bool writes = false;
  bool isWholeTile = false; ///< A `ct.load` or `ct.store`.
  std::string function;     ///< "ct.load"
  std::vector<int64_t> shape;
  std::vector<int32_t> cells;
  int64_t unusedElements = 0; ///< Of the tile: padding, or masked off.
  /// Where it is a rectangle of the array, the rows and columns from its first cell on, with the padding; else zero.
  std::array<int64_t, 2> extents{};
  std::vector<int> lines;
};

struct TileBlock {
  Dim3 index{};
  std::vector<TileAccess> accesses;
};

struct TileExtent {
  std::string name; ///< "TM"
  int64_t here = 0;
  int64_t usual = 0; ///< Before the launcher fits it to the sizes.
};

/// One small launch of a kernel and of its conversion: who accesses which element, and what each result is made from.
struct Mapping {
  std::string kernel;
  std::string launch;       ///< "grid 3, block 256, n = 667"
  bool isOwnLaunch = false; ///< The one that the other panels examine.
  std::vector<Array> arrays;
  std::vector<std::string> caveats; ///< What the picture leaves out.

  Dim3 grid{1, 1, 1};
  Dim3 blockShape{1, 1, 1};
  std::vector<Block> blocks; ///< The first ones of the grid, or all.
  bool isCutShort = false;   ///< Not all of the launch was traced.
  std::vector<Access> accesses;
  std::vector<std::vector<int>> linesOfSites; ///< With those of the calls that lead there.
  Dataflow flow;

  Dim3 tileGrid{0, 0, 0};
  std::vector<TileBlock> tileBlocks;
  std::vector<TileExtent> tileExtents;
  bool usesScratch = false;
  std::string whyNoTiles;

  std::span<const Access> accessesOf(int block) const;
  int blockOf(uint32_t access) const;
};

/// Adds to an ascending list of lines those that it lacks.
void addLines(std::vector<int>& lines, const std::vector<int>& more);

} // namespace tilescope::mapping
