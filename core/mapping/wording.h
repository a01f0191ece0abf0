#pragma once

#include "core/mapping/highlight.h"

namespace tilescope::mapping {

/// "1,024"
std::string formatCount(int64_t count);
/// "16 × 16", without the trailing extents of 1.
std::string formatExtents(const Dim3& extents);
/// "(1, 2)" or "3", with as many coordinates as the shape has dimensions.
std::string formatIndex(const Dim3& index, const Dim3& shape);
/// "A[5][9]"
std::string nameOf(const Mapping& mapping, Element element);
/// "64 × 32"
std::string shapeOf(const Array& array);
/// "thread (5, 6)"
std::string nameOfThread(const Mapping& mapping, int thread);

/// What the conversion changed: "256 threads with one element each became one tile of 1,024."
std::string describeChange(const Mapping& mapping, const Focus& focus);
/// The launch, and what the picture leaves out.
std::string describeSizes(const Mapping& mapping);
/// Who computes the element and from what, or who reads it and for what.
std::string describeFocus(const Mapping& mapping, const Focus& focus);
/// What a block does in a phase: "reads A and B, writes As and Bs, then waits at a barrier".
std::string describePhase(const Mapping& mapping, int block, int phase);

/// The runs of one op of a tile block.
struct TileStep {
  std::string text; ///< "ct.load A 32×16"
  int runs = 0;
  std::vector<int> current; ///< Those runs that are lit, counted from 0.
  std::vector<int> lines;
};

std::vector<TileStep> stepsOfTileBlock(const Mapping& mapping, const Focus& focus, const Highlight& highlight);

} // namespace tilescope::mapping
