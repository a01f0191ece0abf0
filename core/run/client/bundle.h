#pragma once

#include "core/convert/conversion.h"
#include "core/run/protocol/job.h"

namespace tilescope::run {

/// The source with the headers that its conversion read and no others, named below `folder`. If it was read as a part
/// of another file, that comes first.
Source bundleSource(const SourceText& source, const Conversion& conversion,
                    const std::vector<std::string>& includeFolders, const std::string& folder);

/// Ways to take a kernel's address at the end of its source. `file` is the path of the file that defines it.
std::vector<std::string> addressesOf(const KernelResult& kernel, const std::string& file, const Source& source);

} // namespace tilescope::run
