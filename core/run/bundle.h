#pragma once

#include "core/convert/conversion.h"
#include "core/run/protocol/job.h"

namespace tilescope::run {

/// The source with the headers that it finds beside itself or in the options' folders, named below `folder`.
Source bundleSource(const SourceText& source, const ConvertOptions& options, const std::string& folder);

/// Ways to take a kernel's address at the end of its source. `file` is the path of the file that defines it.
std::vector<std::string> addressesOf(const KernelResult& kernel, const std::string& file, const Source& source);

} // namespace tilescope::run
