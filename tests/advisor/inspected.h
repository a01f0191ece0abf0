#pragma once

#include "core/advisor/inspection.h"
#include "core/convert/converter.h"

#include <gmock/gmock.h>

namespace tilescope::advisor {

/// Converts and inspects, without the check. All calls share one warm front end.
Conversion analyse(const std::string& source, ConvertOptions options = {});
/// The last kernel, in the launch that a launch file's text gives, or an inferred one.
KernelResult inspected(const std::string& source, const std::string& launch = {});
sim::LaunchFile launchFile(const std::string& json);
/// `body` starts on line 2 of a kernel with `in`, `out` and `n`, its thread's index `t` and its global index `i`.
std::string kernelOf(const std::string& body);
/// For such a kernel: arrays of `count` elements.
std::string launchOf(int64_t grid, int block, int64_t n, int64_t count);

std::vector<std::string> codesOf(const std::vector<Diagnostic>& diagnostics);
/// "line 4: message. Way round." of each diagnostic with the code, or nothing.
std::string said(const KernelResult& kernel, std::string_view code);

} // namespace tilescope::advisor
