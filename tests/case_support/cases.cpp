#include "tests/case_support/cases.h"

#include "core/os/files.h"
#include "core/sim/inference/inference.h"
#include "core/sim/launch/npy.h"
#include "core/sim/launch/numbers.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fmt/core.h>

namespace tilescope::cases {
namespace {

template <class Value>
Value valueOf(tl::expected<Value, std::string> result) {
  if (!result) throw std::runtime_error(result.error());
  return std::move(*result);
}

/// As a share of the buffer's largest value; see tests/cases/README.md.
double toleranceOf(ScalarType type) { return type == ScalarType::F64 ? 1e-13 : type == ScalarType::F32 ? 1e-4 : 2e-3; }

std::string mismatch(const Parameter& parameter, const std::vector<uint8_t>& expected,
                     const std::vector<uint8_t>& found, bool mustBeExact) {
  if (expected.size() != found.size())
    return fmt::format("{} has {} bytes, not {}\n", parameter.name, found.size(), expected.size());
  const ScalarType type = parameter.type;
  const int size = byteSize(type);
  const bool isExact = mustBeExact || isInteger(type);
  double largest = 0;
  for (int64_t offset = 0; !isExact && offset < std::ssize(expected); offset += size)
    largest = std::max(largest, std::fabs(decodeFloat(type, sim::loadBits(expected, offset, type))));
  for (int64_t offset = 0; offset < std::ssize(expected); offset += size) {
    const uint64_t want = sim::loadBits(expected, offset, type);
    const uint64_t have = sim::loadBits(found, offset, type);
    if (want == have ||
        (!isExact && std::fabs(decodeFloat(type, want) - decodeFloat(type, have)) <= toleranceOf(type) * largest))
      continue;
    return fmt::format("{}[{}] is {}, not {}\n", parameter.name, offset / size,
                       sim::formatValue(type, parameter.isUnsigned, have),
                       sim::formatValue(type, parameter.isUnsigned, want));
  }
  return "";
}

} // namespace

Case loadCase(const std::string& name) {
  const std::string folder = test::testPath("cases/" + name);
  return {name, folder, valueOf(os::readFile(folder + "/kernel.cu")),
          valueOf(sim::readLaunchFile(folder + "/launch.json"))};
}

simt::Kernel kernelOf(const Case& testCase) { return test::kernelFrom(testCase.source); }

sim::Launch launchOf(const Case& testCase, const simt::Kernel& kernel) {
  auto launch = sim::inferLaunch(kernel, {testCase.launchFile.block.value(), testCase.launchFile});
  if (!launch) throw std::runtime_error(launch.error().message);
  return std::move(*launch);
}

std::string mismatches(const Case& testCase, const simt::Kernel& kernel, const sim::Launch& after) {
  const sim::Launch before = launchOf(testCase, kernel);
  std::string lines;
  for (size_t number = 0; number < kernel.parameters.size(); ++number) {
    const Parameter& parameter = kernel.parameters[number];
    const std::string path = testCase.folder + "/expected/" + parameter.name + ".npy";
    const bool changes = std::filesystem::exists(path);
    lines += mismatch(parameter, changes ? valueOf(sim::readNpy(path)).bytes : before.arguments[number].memory,
                      after.arguments[number].memory, !changes);
  }
  return lines;
}

} // namespace tilescope::cases
