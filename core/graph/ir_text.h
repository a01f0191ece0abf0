#pragma once

#include "core/simt/kernel.h"
#include "core/tile/ir/program.h"

namespace tilescope::graph {

/// An IR as text that links to the source.
struct Listing {
  std::string text;
  /// For each line of the text, from the first: the lines of the user's file that it stands for.
  std::vector<std::vector<int>> sourceLines;
};

Listing listingOf(const simt::Kernel& kernel);
Listing listingOf(const tile::Program& program, std::string_view name);

/// The lines of `listing`, from 1, that `other` lacks. The numbers of values are ignored, since a pass shifts them.
std::vector<int> linesMissingFrom(const Listing& listing, const Listing& other);

} // namespace tilescope::graph
