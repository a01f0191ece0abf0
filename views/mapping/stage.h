#pragma once

#include "core/mapping/highlight.h"
#include "core/mapping/overview.h"
#include "views/mapping/plot.h"

#include <QFont>

namespace tilescope::views {

/// Where everything stands in the Mapping picture. Each side has a heading, the arrays, an inset that looks inside one
/// block, and a key.
struct Stage {
  struct Half {
    QRectF heading;
    QRectF arrays;
    QRectF inset; ///< Empty in a small picture.
    QRectF caption;
    QRectF key;
  };

  std::array<Half, 2> halves; ///< By side.
  QRectF steps;               ///< Of the tile block, in its inset.
  std::vector<Plot> plots;

  const Half& half(Side side) const { return halves[static_cast<size_t>(side)]; }
  /// Lights the plots for a focus. What was lit before starts to fade.
  void light(const mapping::Mapping& mapping, const mapping::Focus& focus, const mapping::Highlight& highlight);
};

/// Puts the sides beside or above each other, whichever makes the elements larger.
Stage arrangeStage(const mapping::Overview& overview, const QRectF& room, const QFont& font);

} // namespace tilescope::views
