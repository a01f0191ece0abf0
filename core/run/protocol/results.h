#pragma once

#include "core/run/protocol/job.h"

namespace tilescope::run {

enum class Status {
  NotRun,
  Ran, ///< Of an original.
  Matches,
  NotChecked, ///< It ran, but the comparison shows nothing.
  Differs,
  OutOfBounds,
  Faulted,
  TimedOut,
  NotCompiled,
  OutOfMemory,
  Refused ///< By the converter, or by the launcher.
};

/// "matches", "out of bounds", ...
std::string_view statusName(Status status);
inline bool isFailure(Status status) { return status >= Status::Differs; }
inline bool hasRun(Status status) { return status != Status::NotRun && !isFailure(status); }

/// Microseconds on the GPU, between events.
struct Timing {
  double median = 0;
  double least = 0;
  double most = 0;
  int samples = 0;
  double host = 0; ///< The median time that the call took on the host.
};

struct Outcome {
  Status status = Status::NotRun;
  std::string detail;
  std::optional<Timing> timing;
  std::optional<double> compileSeconds; ///< Of a conversion.
};

struct VariantRun {
  Label label;
  Outcome outcome;
};

struct LaunchRun {
  Workload work;
  Outcome original;
  std::vector<VariantRun> conversions;
};

struct KernelRun {
  std::string name;
  std::string path;
  int line = 0;
  std::string sizeName;
  std::vector<LaunchRun> launches; ///< At least one: the main one, then other sizes.
  std::string job;                 ///< The folder that it came from, where several jobs ran as one.
};

/// Something that running needs.
struct Part {
  std::string name; ///< "driver", "GPU", "NVRTC", "Python", "cuda-tile", "tileiras", ...
  std::string version;
  std::string problem; ///< Empty if it works.
  std::string remedy;  ///< A command that fixes the problem.
};

struct Card {
  std::string name;
  int architecture = 0;
  int multiprocessors = 0;
  int64_t memoryBytes = 0;
  int64_t freeBytes = 0;
  int64_t l2Bytes = 0;
  double copyGbPerSecond = 0; ///< Measured, counting bytes read and written.
  double peakGbPerSecond = 0; ///< The peaks come from its clocks and widths.
  double peakGflops = 0;      ///< In float32, without tensor cores.
};

struct Machine {
  std::string host;
  std::string date;
  Card card;
  std::vector<Part> parts;
};

/// One kernel of the tile_cuda library.
struct NativeRun {
  std::string kernel;
  std::string workload;
  std::string unit;
  double throughput = 0;
  double floor = 0;
  double microseconds = 0;
  bool correct = false;
};

struct Results {
  int format = formatVersion;
  Machine machine;
  std::vector<KernelRun> kernels;
  std::vector<NativeRun> native;
  std::string error; ///< Why the job ended early, or never began.
};

/// What a runner says while it works.
struct Event {
  std::string progress;
  std::optional<Machine> machine;
  std::optional<KernelRun> kernel;
  size_t place = 0; ///< Of that kernel in the job.
  std::optional<NativeRun> native;
  std::string error;
  bool isLast = false;
};

/// The results before anything has run.
Results pendingResults(const Job& job);
KernelRun pendingRun(const Kernel& kernel);
void record(Results& results, const Event& event);

} // namespace tilescope::run
