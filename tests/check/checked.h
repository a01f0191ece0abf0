#pragma once

#include "core/check/check.h"
#include "core/convert/translate.h"
#include "tests/support/sources.h"

#include <gmock/gmock.h>

namespace tilescope::check {

using Obstacle = sim::CheckResult::Obstacle;
using sim::Verdict;
using testing::HasSubstr;

constexpr Dim3 block{64, 1, 1};

/// `body` starts on line 2, and has the thread's index `i`.
inline simt::Kernel kernelWith(const std::string& body) {
  return test::kernelFrom("__global__ void k(const int* a, const float* x, int* out, float* y, int n, int m) {"
                          " int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                          body + "\n}");
}

inline tile::Program programOf(const std::string& body, Form form = Form::Lifted) {
  return translate(kernelWith(body), {block, form}).program;
}

inline sim::Launch launchOf(const simt::Kernel& kernel, const std::string& file = "{}") {
  const auto launch = sim::inferLaunch(kernel, {block, sim::parseLaunchFile(file, ".").value()});
  if (!launch) throw std::runtime_error(launch.error().message);
  return *launch;
}

inline sim::CheckResult checked(const std::string& body, const tile::Program& program, const std::string& file = "{}") {
  const simt::Kernel kernel = kernelWith(body);
  sim::CheckResult result = checkVaried(kernel, program, launchOf(kernel, file));
  result.faults.clear(); // They point into the kernel.
  return result;
}

inline sim::CheckResult checked(const std::string& body) { return checked(body, programOf(body)); }

} // namespace tilescope::check
