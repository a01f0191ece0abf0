#include "core/advisor/advice.h"

#include <algorithm>
#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using simt::MemorySpace;

/// A block gets more shared memory than this only if the host opts in.
constexpr int64_t usualSharedBytes = 48 << 10;
/// Any occupancy above this hides latency about as well as a full one.
constexpr double enoughOccupancy = 0.5;

std::string bytesText(int64_t bytes) { return formatBytes(static_cast<double>(bytes)); }

/// Of the largest array in the space.
SourceRange blame(const simt::Kernel& kernel, MemorySpace space, const SourceRange& otherwise) {
  const simt::Buffer* largest = nullptr;
  for (const simt::Buffer& buffer : kernel.buffers)
    if (buffer.space == space && buffer.declared.file == 0 && buffer.declared.line > 0 &&
        (largest == nullptr || buffer.bytes > largest->bytes))
      largest = &buffer;
  return largest != nullptr ? largest->declared : otherwise;
}

std::optional<Diagnostic> adviseOnShared(const Inspection& inspection, const SourceRange& name) {
  const Resources& resources = inspection.resources;
  const Occupancy& occupancy = resources.occupancy;
  const SourceRange range = blame(inspection.kernel, MemorySpace::Shared, name);
  const std::string uses = fmt::format("each block uses {} of shared memory", bytesText(resources.sharedBytes));
  if (resources.sharedBytes > usualSharedBytes)
    return Diagnostic{"W402", range,
                      fmt::format("{}, which is above the default limit of 48 KB; occupancy on the {} is {:.0f}%", uses,
                                  inspection.gpu.name, 100 * occupancy.fraction),
                      "Use smaller tiles, or dynamic shared memory with cudaFuncAttributeMaxDynamicSharedMemorySize."};
  if (occupancy.limitedBy != "shared memory" || occupancy.fraction > enoughOccupancy) return std::nullopt;
  return Diagnostic{"W402", range,
                    fmt::format("{}, which limits occupancy on the {} to {:.0f}%", uses, inspection.gpu.name,
                                100 * occupancy.fraction),
                    "Use smaller tiles, or more threads per block."};
}

std::optional<Diagnostic> adviseOnRegisters(const Inspection& inspection, const SourceRange& name) {
  const Resources& resources = inspection.resources;
  if (resources.spillRisk != SpillRisk::High) return std::nullopt;
  const SourceRange range = blame(inspection.kernel, MemorySpace::Local, name);
  if (resources.registers > resources.registerLimit)
    return Diagnostic{
        "W403", range,
        fmt::format("registers are likely to spill: each thread needs about {}, but the limit at this block size is {}",
                    resources.registers, resources.registerLimit),
        "Keep fewer values live in each thread, or use smaller blocks."};
  return Diagnostic{"W403", range,
                    fmt::format("{} of per-thread arrays will be placed in slow local memory, because they are indexed "
                                "with a value that is not a compile-time constant",
                                bytesText(resources.localBytes)),
                    "Give the loops over these arrays constant bounds so that they unroll, or use shared memory."};
}

std::optional<Diagnostic> adviseOnBlock(const Inspection& inspection, const SourceRange& name) {
  const Resources& resources = inspection.resources;
  const auto threads = static_cast<int>(volume(inspection.request.block));
  const int lanes = (threads + warpSize - 1) / warpSize * warpSize;
  if (threads != lanes)
    return Diagnostic{"I400", name,
                      fmt::format("a block of {} thread{} leaves {} lanes of its last warp idle", threads,
                                  threads == 1 ? "" : "s", lanes - threads),
                      fmt::format("Use a block size that is a multiple of 32, such as {}.", std::max(lanes, 128))};
  if (resources.occupancy.fraction > 0.7 || resources.occupancy.limitedBy == "shared memory") return std::nullopt;
  const int registers = std::min(resources.registers, resources.registerLimit);
  for (const int other : {256, 128, 512}) {
    const double fraction =
        occupancyOf(inspection.gpu, other, registers, resources.sharedBytes * other / threads).fraction;
    if (fraction >= 1.45 * resources.occupancy.fraction)
      return Diagnostic{"I400", name,
                        fmt::format("blocks of {} threads reach only {:.0f}% occupancy on the {}", threads,
                                    100 * resources.occupancy.fraction, inspection.gpu.name),
                        fmt::format("Blocks of {} threads would reach {:.0f}%.", other, 100 * fraction)};
  }
  return std::nullopt;
}

} // namespace

std::vector<Diagnostic> adviseOnResources(const Inspection& inspection, const SourceRange& name, bool isBlockGuessed) {
  std::vector<Diagnostic> advice;
  for (const auto& each : {adviseOnShared(inspection, name), adviseOnRegisters(inspection, name),
                           isBlockGuessed ? std::nullopt : adviseOnBlock(inspection, name)})
    if (each) advice.push_back(*each);
  return advice;
}

} // namespace tilescope::advisor
