#pragma once

#include "core/advisor/costly_lines.h"

// Why a kernel takes as long as it does, and what its conversion gains.

namespace tilescope::advisor {

/// What a GPU measured, at the sizes of the model.
struct Measurement {
  std::string card;
  bool isRecorded = false; ///< It ships with tilescope, and is not the user's own run.
  double sourceSeconds = 0;
  std::optional<double> conversionSeconds; ///< Missing unless the conversion ran without a fault.
  std::string conversionFault;
  double peakGbPerSecond = 0;
};

/// How much of one part of the GPU a kernel uses.
struct Use {
  double share = 0; ///< Of its peak.
  std::string figure;
  bool isMeasured = false;
};

struct Summary {
  /// The source or the conversion.
  struct Side {
    double seconds = 0;
    bool isMeasured = false;
    std::string limitedBy; ///< Always modelled.
    std::vector<Use> uses; ///< One for each of `parts`.
  };

  static constexpr int mostLines = 3;
  static constexpr std::array<std::string_view, 6> parts{"DRAM",       "L2",           "L1, shared",
                                                         "Arithmetic", "Instructions", "Occupancy"};

  std::string answer; ///< Whether tiles help: "cuTile is 1.8 times as fast".
  bool isGain = false;
  bool isLoss = false;
  std::string reason; ///< Sentences on what limits each side.
  std::string basis;  ///< "Modelled on the H100" or "Measured on NVIDIA H100"
  Side source;
  std::optional<Side> conversion;
  std::vector<CostlyLine> lines;
};

/// The inspection must have a model. `advice` is the kernel's diagnostics.
Summary summarise(const Inspection& inspection, const std::vector<Diagnostic>& advice,
                  const std::optional<Measurement>& measured = {});

/// "1.8 times as fast", "2.5 times as slow" or "about as fast".
std::string describeRatio(double ratio);

} // namespace tilescope::advisor
