#include "gpu/runner/native.h"

#include "core/os/files.h"
#include "core/os/process.h"
#include "core/run/protocol/codec.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tilescope::runner {
namespace {

constexpr double benchmarkSeconds = 120;

/// What went wrong, if anything.
std::string runProgram(const std::string& path, const Report& report, const std::stop_token& stop) {
  os::Process process({path, "--json"}, os::Process::Group::Own);
  const os::Deadline deadline(stop, benchmarkSeconds);
  while (const auto line = process.channel().readLine(deadline))
    if (const auto measured = run::decode<run::NativeRun>(*line)) report({.native = *measured});
  if (deadline.isLate()) return "it timed out";
  const os::Ending ending = process.end();
  return ending.isSuccess() || deadline.isStopped() ? "" : ending.text() + ": " + process.takeErrors();
}

} // namespace

void runNative(const run::File& program, const Report& report, const std::stop_token& stop) {
  report({.progress = "running the kernels of tile_cuda"});
  const os::Descriptor file(memfd_create("tile_cuda_benchmark", MFD_CLOEXEC));
  std::string error = "it could not be loaded into memory";
  try {
    if (file.number >= 0 && file.writeAll(program.bytes))
      error = runProgram("/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file.number), report, stop);
  } catch (const std::system_error& failure) {
    error = failure.what();
  }
  if (!error.empty()) report({.error = "the benchmark of tile_cuda failed: " + error});
}

} // namespace tilescope::runner
