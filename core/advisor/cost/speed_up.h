#pragma once

#include "core/advisor/cost/tile_cost.h"
#include "core/base/diagnostic.h"

namespace tilescope::advisor {

/// A conversion beside its original at one launch, both modelled.
struct SpeedUp {
  std::string launch;      ///< "grid 4096, block 256, n = 1048576"
  bool isEnlarged = false; ///< No sizes were given, so the launch was chosen to fill the GPU.
  /// The original leaves most of the GPU idle and ends in microseconds, so the ratio says nothing of real sizes.
  bool isTooSmall = false;
  Prediction original;
  TileCost conversion;

  double ratio() const { return original.seconds / conversion.prediction.seconds; }
  /// Whether the conversion is slower by more than the model's usual error.
  bool isLoss() const;
  /// "1.8 times as fast"
  std::string figure() const;
  /// "1.8 times as fast as the original: 130.2 µs against 234.0 µs on the H100, limited by device memory"
  std::string summary() const;
  /// Why it is no faster, as a clause.
  std::string reason() const;
};

/// "12.5 µs", "3.20 ms"
std::string formatSeconds(double seconds, std::string_view microseconds = "µs");

/// `profile` is the source kernel's, at the same launch. The error says why there is no prediction.
tl::expected<SpeedUp, std::string> predictSpeedUp(const simt::Kernel& kernel, const Profile& profile,
                                                  const tile::Program& program, sim::LazyLaunch launch, const Gpu& gpu,
                                                  const std::stop_token& stop);

/// W404, for a loss. `name` is the range of the kernel's name.
std::vector<Diagnostic> adviseOnSpeedUp(const SpeedUp& speedUp, const SourceRange& name);

} // namespace tilescope::advisor
