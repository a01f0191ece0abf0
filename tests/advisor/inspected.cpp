#include "tests/advisor/inspected.h"

#include <algorithm>
#include <fmt/core.h>

namespace tilescope::advisor {

Conversion analyse(const std::string& source, ConvertOptions options) {
  thread_local Converter converter;
  options.check = false;
  options.inspect = true;
  return converter.convert({source, "test.cu"}, options);
}

sim::LaunchFile launchFile(const std::string& json) {
  auto file = sim::parseLaunchFile(json, ".");
  if (!file) throw std::runtime_error(file.error());
  return std::move(*file);
}

KernelResult inspected(const std::string& source, const std::string& launch) {
  const Conversion conversion =
      analyse(source, {.launch = launch.empty() ? std::nullopt : std::optional(launchFile(launch))});
  if (conversion.kernels.empty() || !conversion.kernels.back().inspection)
    throw std::runtime_error("not inspected: " + conversion.allDiagnostics().at(0).message);
  return conversion.kernels.back();
}

std::string kernelOf(const std::string& body) {
  return "__global__ void k(const float *in, float *out, int n) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + "
         "t;\n" +
         body + "\n}";
}

std::string launchOf(int64_t grid, int block, int64_t n, int64_t count) {
  return fmt::format(
      R"({{"grid": {0}, "block": {1}, "args": {{"n": {2}, "in": {{"count": {3}, "uniform": [1, 2]}}, "out": {{"count": {3}, "fill": 0}}}}}})",
      grid, block, n, count);
}

std::vector<std::string> codesOf(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> codes(diagnostics.size());
  std::ranges::transform(diagnostics, codes.begin(), &Diagnostic::code);
  return codes;
}

std::string said(const KernelResult& kernel, std::string_view code) {
  std::string text;
  for (const Diagnostic& each : kernel.diagnostics)
    if (each.code == code) text += fmt::format("line {}: {}. {}\n", each.range.line, each.message, each.workaround);
  return text;
}

} // namespace tilescope::advisor
