#pragma once

#include "core/tile/lower/lanes.h"

#include <utility>

namespace tilescope::tile {

/// The lanes that divergent control flow has left live. Padding lanes may be among them.
class ControlMask {
public:
  ControlMask(Builder& builder, Lanes all) : builder_(builder), mask_(all) {}

  Lanes current() const { return mask_; }
  /// Whether the mask is known to hold for some lane within the extents.
  bool hasLiveLane() const { return hasLiveLane_; }

  /// Runs `lower` under another mask.
  void under(Lanes mask, const std::function<void()>& lower, bool hasLiveLane = false) {
    const Lanes outer = std::exchange(mask_, mask);
    const bool hadLiveLane = std::exchange(hasLiveLane_, hasLiveLane);
    const Origins origins = builder_.origins;
    lower();
    builder_.origins = origins;
    hasLiveLane_ = hadLiveLane;
    mask_ = outer;
  }

private:
  Builder& builder_;
  Lanes mask_;
  bool hasLiveLane_ = false;
};

} // namespace tilescope::tile
