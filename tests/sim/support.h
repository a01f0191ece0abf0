#pragma once

#include "core/sim/compare/compare.h"
#include "core/sim/launch/numbers.h"
#include "tests/case_support/cases.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <gmock/gmock.h>
#include <unistd.h>

namespace tilescope::sim {

inline tl::expected<Launch, LaunchError> launchFrom(const simt::Kernel& kernel, const std::string& json) {
  const auto file = parseLaunchFile(json, ".");
  if (!file) return tl::unexpected(LaunchError{LaunchError::Kind::BadFile, file.error()});
  return inferLaunch(kernel, {file->block.value_or(Dim3{256, 1, 1}), *file});
}

/// CUDA text, run in the launch that a launch file's text gives.
struct Simulated {
  Simulated(const std::string& source, const std::string& json, const ThreadOptions& options = {})
      : kernel(test::kernelFrom(source)) {
    const auto found = launchFrom(kernel, json);
    if (!found) throw std::runtime_error(found.error().message);
    before = after = *found;
    run = runThreads(kernel, after, options);
  }

  const Argument& argument(const std::string& name) const {
    return after.arguments.at(std::ranges::find(kernel.parameters, name, &Parameter::name) - kernel.parameters.begin());
  }

  int64_t scalar(const std::string& name) const { return static_cast<int64_t>(argument(name).bits); }

  template <class Element = int>
  std::vector<Element> array(const std::string& name) const {
    const std::vector<uint8_t>& memory = argument(name).memory;
    std::vector<Element> elements(memory.size() / sizeof(Element));
    std::memcpy(elements.data(), memory.data(), elements.size() * sizeof(Element));
    return elements;
  }

  /// "E300 line 4: ...", a line for each diagnostic.
  std::string problems() const {
    std::string text;
    for (const Diagnostic& found : run.diagnostics)
      text += found.code + " line " + std::to_string(found.range.line) + ": " + found.message + "\n";
    return text;
  }

  simt::Kernel kernel;
  Launch before;
  Launch after;
  ThreadRun run;
};

/// `body` starts on line 2 of a kernel with the thread's index `t`, and `out`, which has 256 zeros.
inline Simulated simulate(const std::string& body, int threads, int blocks = 1, const ThreadOptions& options = {}) {
  return {"__global__ void k(int* out) { int t = threadIdx.x;\n" + body + "\n}",
          R"({"args": {"out": {"count": 256, "fill": 0}}, "grid": )" + std::to_string(blocks) +
              ", \"block\": " + std::to_string(threads) + "}",
          options};
}

struct TemporaryFolder {
  TemporaryFolder() { std::filesystem::create_directories(path); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = testing::TempDir() + "tilescope sim " + std::to_string(getpid());
};

} // namespace tilescope::sim
