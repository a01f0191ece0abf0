#pragma once

#include "core/run/protocol/results.h"

#include <span>

// A launch's arrays on the host, as one image of the arena. The work is done on all processors.

namespace tilescope::runner {

using Image = std::span<uint8_t>;

constexpr int64_t guardBytes = 64 << 10;

struct Layout {
  std::vector<int64_t> offsets; ///< For each argument.
  int64_t bytes = 0;
};

/// Each array has a guard zone of its own on either side. Throws a Failure if the launch contradicts itself.
Layout layOut(const run::Launch& launch);
void fillImage(Image image, const run::Launch& launch);
/// Puts in what the simulator left.
void applyExpected(Image image, const run::Launch& launch);
/// "it wrote to y[1000], past the end of its 1000 elements"; empty if every guard zone is whole.
std::string strayWrite(Image image, const run::Launch& launch);

/// What the original did to one array.
struct Change {
  bool isChanged = false;
  double scale = 0; ///< The largest float that it wrote, leaving out a few that dwarf the rest.
};

std::vector<Change> changesBetween(Image before, Image after, const run::Launch& launch);

struct Mismatch {
  std::string text; ///< "y[3] is 1.5, not 1 (2 of 1000 differ)"
  bool mayBeRounding = false;
};

/// Compares one array. `tolerance` may loosen that of its type.
std::optional<Mismatch> compareArray(Image reference, Image other, const run::Launch& launch, size_t argument,
                                     const Change& change, double tolerance);

} // namespace tilescope::runner
