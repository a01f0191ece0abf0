#pragma once

#include "core/simt/kernel.h"

#include <array>

namespace tilescope::analysis {

/// What a lifted kernel does along each of its axes, as far as it bears on the choice of a tile.
struct AxisUse {
  /// One load or store, or several of a pack.
  struct Access {
    simt::AxisSet axes;
    simt::AxisSet contiguous; ///< Those along which its index moves by a few elements.
    int bytes;
    bool writes;
    bool isPlain; ///< It moves by one element along just one axis, as cuTile's compiler can see.
  };

  simt::AxisSet used = 0;    ///< Those along which the work differs, or must be repeated.
  simt::AxisSet indexed = 0; ///< Those along which it differs.
  simt::AxisSet whole = 0;   ///< Private ones that a tile must hold at once.
  simt::AxisSet reduced = 0;
  /// Reduced loop axes that slide with the results, as a filter's taps do, and those that share a reduction with one.
  simt::AxisSet windows = 0;
  simt::AxisSet ragged = 0; ///< Those along which the data decides the length of a loop.
  std::vector<Access> accesses;
  /// The traffic that is contiguous along each axis; an access counts for more with each axis that it spans.
  std::array<double, simt::maxAxes> reads{};
  std::array<double, simt::maxAxes> writes{};
  /// How often a loop axis must be run through, where each time needs the outcome of the one before.
  std::array<int, simt::maxAxes> sweeps{};
  bool addsUp = false; ///< An atomic combines all lanes into one element.
  bool loops = false;
  bool scans = false;
  bool exchanges = false; ///< Lanes swap values, as in a butterfly.
};

AxisUse surveyAxisUse(const simt::Kernel& kernel);

} // namespace tilescope::analysis
