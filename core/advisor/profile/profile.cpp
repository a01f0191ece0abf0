#include "core/advisor/profile/profile.h"

#include "core/advisor/profile/profiler.h"
#include "core/base/diagnostic.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

double ratio(int64_t top, int64_t bottom, double otherwise) {
  return bottom > 0 ? static_cast<double>(top) / static_cast<double>(bottom) : otherwise;
}

} // namespace

std::string_view kindName(AccessKind kind) {
  constexpr std::array<std::string_view, 3> names{"load", "store", "atomic"};
  return names.at(static_cast<size_t>(kind));
}

std::string_view spaceName(simt::MemorySpace space) {
  constexpr std::array<std::string_view, 5> names{"global", "shared", "local", "constant", "texture"};
  return names.at(static_cast<size_t>(space));
}

double Counters::efficiency() const { return ratio(idealTransactions, transactions, 1); }

double Counters::transactionsPerRequest() const { return ratio(transactions, requests, 0); }

Counters& Counters::operator+=(const Counters& other) {
  requests += other.requests;
  lanes += other.lanes;
  bytes += other.bytes;
  transactions += other.transactions;
  idealTransactions += other.idealTransactions;
  return *this;
}

double ArrayProfile::reuse() const { return ratio(accessedBytes, readBytes + writtenBytes, 0); }

const ArrayProfile& Profile::arrayOf(const AccessProfile& access) const {
  return *std::ranges::find(arrays, access.buffer, &ArrayProfile::buffer);
}

std::string formatBytes(double bytes) {
  constexpr std::array<std::string_view, 5> units{"B", "KB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, bytes >= 100 || bytes == std::floor(bytes) ? 0 : 1, units.at(unit));
}

std::vector<LineTraffic> trafficByLine(const Profile& profile) {
  std::map<int, LineTraffic> lines;
  for (const AccessProfile& access : profile.accesses) {
    if (access.range.file != 0 || access.range.line == 0 || access.space == simt::MemorySpace::Constant) continue;
    LineTraffic& line = lines.try_emplace(access.range.line, LineTraffic{access.range.line}).first->second;
    if (access.space == simt::MemorySpace::Shared)
      line.sharedWavefronts += access.counters.transactions;
    else
      line.globalBytes += access.counters.transactions * sectorBytes;
    line.efficiency = std::min(line.efficiency, access.counters.efficiency());
  }
  std::vector<LineTraffic> traffic;
  traffic.reserve(lines.size());
  for (const auto& [number, line] : lines) traffic.push_back(line);
  return traffic;
}

tl::expected<sim::LazyLaunch, std::string>
launchToProfile(const simt::Kernel& kernel, const sim::LaunchRequest& request, const std::stop_token& stop) {
  if (auto lazy = sim::lazyLaunchOf(kernel, request)) return std::move(*lazy);
  auto launch = sim::inferLaunch(kernel, request, stop);
  if (!launch) return tl::unexpected(launch.error().message);
  return sim::LazyLaunch{.launch = std::move(*launch)};
}

tl::expected<Profile, std::string> profileLaunch(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                                 const std::stop_token& stop, int64_t exactSteps) {
  try {
    return launchToProfile(kernel, request, stop).map([&](const sim::LazyLaunch& launch) {
      return observe(kernel, launch, stop, exactSteps).profile;
    });
  } catch (const InternalError& error) {
    return tl::unexpected(error.what());
  }
}

} // namespace tilescope::advisor
