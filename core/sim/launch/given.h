#pragma once

#include "core/sim/launch/contents.h"
#include "core/sim/launch/launch_file.h"
#include "core/sim/launch/size_expression.h"

namespace tilescope::sim {

/// The most dynamic shared memory that a block can have on any GPU.
constexpr int64_t maxSharedBytes = 227 << 10;

/// What a launch file, or a symbol's declaration, settles of one parameter.
struct Given {
  std::optional<Argument> argument; ///< All of it.
  std::optional<Contents> contents;
  std::optional<std::string> count;
  uint64_t seed = 0;
};

/// The integer arguments that the file itself gives.
SizeNames givenIntegers(const LaunchFile& file);

// These throw BadLaunchFile.

/// One for each parameter.
std::vector<Given> givenBy(const LaunchFile& file, const std::vector<Parameter>& parameters);
/// Each evaluates the file's sizes, if it has them, over the launch's scalars.
void applyGivenGrid(const LaunchFile& file, const std::vector<Parameter>& parameters, Launch& launch);
/// By `shared_bytes`, or by the size of every argument in local memory.
bool givesSharedBytes(const LaunchFile& file, const std::vector<Parameter>& parameters);
void applyGivenSharedBytes(const LaunchFile& file, const std::vector<Parameter>& parameters, Launch& launch);
/// The size of the array `number`, if that is settled.
std::optional<int64_t> givenBytes(const Given& given, const std::vector<Parameter>& parameters, size_t number,
                                  const Launch& launch);

} // namespace tilescope::sim
