#pragma once

#include "core/run/protocol/figures.h"

// Text for a terminal. What came from a user's file or another machine is made printable.

namespace tilescope::run {

/// "12.3", "1234", "0.012" or "5.10e+09".
std::string formatFigure(double value);
/// "lifted", "faithful", "tuned 1024", or "not lifted" where the passes did not get that far.
std::string formText(const Label& label);
/// "NVIDIA H100 80GB HBM3 (sm_90): copies 2980 GB/s ..."
std::string describeCard(const Card& card);
/// "saxpy: matches, 1.25 times as fast as the original"
std::string describeRun(const KernelRun& kernel);
/// A line for each part, and the command that installs each missing one.
std::string partLines(const std::vector<Part>& parts);
/// The tables, and what went wrong with each kernel. The error of the job as a whole is left to the caller.
std::string summaryText(const Results& results);

} // namespace tilescope::run
