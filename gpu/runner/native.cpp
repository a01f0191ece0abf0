#include "gpu/runner/native.h"

#include "core/run/protocol/codec.h"
#include "core/run/protocol/process.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tilescope::runner {
namespace {

constexpr double benchmarkSeconds = 120;

/// What went wrong, if anything.
std::string runProgram(const std::string& path, const Report& report, const std::stop_token& stop) {
  run::Process process({path, "--json"}, run::Process::Group::Own);
  const run::Patience patience(stop, benchmarkSeconds);
  while (const auto line = process.lines().read(patience))
    if (const auto measured = run::decode<run::NativeRun>(*line)) report({.native = *measured});
  if (patience.isLate()) return "it did not end in time";
  const std::string ending = process.end();
  return ending == "exit status 0" || patience.isStopped() ? "" : ending + ": " + process.takeErrors();
}

} // namespace

void runNative(const run::File& program, const Report& report, const std::stop_token& stop) {
  report({.progress = "running the kernels of tile_cuda"});
  const int file = memfd_create("tile_cuda_benchmark", MFD_CLOEXEC);
  std::string error = "it cannot be held in memory";
  try {
    if (file >= 0 && run::Lines(-1, file).write(program.bytes))
      error = runProgram("/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file), report, stop);
  } catch (const std::system_error& failure) {
    error = failure.what();
  }
  close(file);
  if (!error.empty()) report({.error = "the benchmark of tile_cuda failed: " + error});
}

} // namespace tilescope::runner
