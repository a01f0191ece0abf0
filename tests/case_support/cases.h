#pragma once

#include "core/sim/launch/launch_file.h"
#include "tests/support/sources.h"

namespace tilescope::cases {

/// One folder of tests/cases.
struct Case {
  std::string name;
  std::string folder;
  std::string source; ///< The text of kernel.cu.
  sim::LaunchFile launchFile;
};

/// Throws std::runtime_error if the case cannot be read; so do the functions below.
Case loadCase(const std::string& name);
/// The case's kernel, from the front end.
simt::Kernel kernelOf(const Case& testCase);
sim::Launch launchOf(const Case& testCase, const simt::Kernel& kernel);
/// How the buffers after a run differ from what the GPU left, a line for each buffer; empty if they match.
std::string mismatches(const Case& testCase, const simt::Kernel& kernel, const sim::Launch& after);

} // namespace tilescope::cases
