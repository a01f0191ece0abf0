#pragma once

#include "core/run/protocol/results.h"

// What the runner and its children say to each other: one reply to each request.

namespace tilescope::run {

/// One allocation on the GPU, which one child owns and the others open. It holds the arrays between guard zones, then
/// a copy of those as they were at the start, then room to flush the cache with.
struct Arena {
  std::vector<uint8_t> handle;
  std::vector<int64_t> offsets; ///< For each argument.
  int64_t bytes = 0;            ///< Of the arrays and their guard zones.
  int64_t flushBytes = 0;
};

/// How launches are timed. Each side follows it.
struct Schedule {
  int warmUps = 3;
  int samples = 15;
  int fewestSamples = 5; ///< Enough, once `seconds` are spent. Those also end the warm-up.
  double seconds = 0.5;
  int mostFlushes = 256;
};

struct Request {
  enum class Kind {
    Describe,
    Compile, ///< The originals of a source, or a conversion for a launch.
    Load,    ///< Fills the arena, and runs the original for the reference.
    Run,     ///< A conversion, in the arena.
    Compare, ///< The arena with the reference; then it is restored.
    Time
  };

  Kind kind = Kind::Describe;
  Launch launch;
  Arena arena;
  Schedule schedule;
  Variant variant;
  File cubin;
  std::string symbol;

  Source source;
  std::vector<std::vector<std::string>> addresses; ///< For each kernel of the source.
  int architecture = 0;
  std::vector<std::string> toolkits; ///< Further folders that may hold NVRTC.
};

struct Reply {
  Status status = Status::Ran;
  std::string detail;
  bool isFatal = false; ///< The child can do no more.
  std::vector<double> deviceTimes;
  std::vector<double> hostTimes;
  Arena arena;

  Machine machine;
  std::vector<std::string> toolkits;

  File cubin;
  std::vector<std::string> symbols; ///< For each kernel; empty where its error says why there is none.
  std::vector<std::string> errors;
  std::optional<double> compileSeconds;
};

} // namespace tilescope::run
