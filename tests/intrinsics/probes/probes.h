#pragma once

#include "core/intrinsics/intrinsics.h"

namespace tilescope::test {

/// Entries of one category whose probes share a file.
struct ProbeFile {
  std::string name; ///< "maths_2"
  std::span<const intrinsics::Intrinsic> entries;

  /// The kernels probe_0, probe_1, ..., and under RECORDS a program that records them.
  std::string source() const;
};

std::vector<ProbeFile> probeFiles();

/// The text of docs/reference/intrinsics.md.
std::string intrinsicsPage();

} // namespace tilescope::test
