#pragma once

#include "core/convert/conversion.h"

#include <stop_token>
#include <tl/expected.hpp>

namespace tilescope::report {

/// Where the test of a converted file belongs: "out/test_saxpy.py" for "out/saxpy.py".
std::string pytestPath(const std::string& modulePath);

/// A pytest file that runs each original kernel, and its launcher in the module beside the test, on a GPU and compares
/// them. `conversion` is what `options`, launch file included, made of `source`; its code is at `modulePath`. This
/// reads the source again and infers launches, so it is no call for a GUI thread. An error is a sentence for the user.
tl::expected<std::string, std::string> pytestFile(const SourceText& source, const ConvertOptions& options,
                                                  const Conversion& conversion, const std::string& modulePath,
                                                  const std::stop_token& stop = {});

} // namespace tilescope::report
