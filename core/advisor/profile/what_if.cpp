#include "core/advisor/profile/what_if.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tilescope::advisor {
namespace {

constexpr int lineBytes = 128;
constexpr int vectorBytes = 16;

double real(int64_t number) { return static_cast<double>(number); }

/// Takes as much of `amount` from `from` as it has, and gives the rest.
double take(double& from, double amount) {
  const double taken = std::clamp(amount, 0.0, from);
  from -= taken;
  return amount - taken;
}

/// Loads that repeat earlier ones go first.
void loadLess(Traffic& traffic, double bytes) {
  auto& reloaded = traffic.reloadedBytes;
  const double all = std::reduce(reloaded.begin(), reloaded.end());
  for (double& some : reloaded) some *= all > bytes ? 1 - bytes / all : 0;
  take(traffic.firstBytes, bytes - all);
}

} // namespace

double cacheLinesOf(const AccessProfile& access) {
  if (!access.sample) return 0;
  std::set<int64_t> lines;
  for (const int64_t offset : access.sample->offsets)
    if (offset != WarpSample::inactive) lines.insert(offset / lineBytes);
  return real(access.counters.transactions) * real(std::ssize(lines)) / std::max(access.sample->transactions, 1);
}

Profile ifCoalesced(Profile profile, const AccessProfile& access) {
  Traffic& traffic = profile.work.traffic;
  const double sectors = real(access.counters.transactions), ideal = real(access.counters.idealTransactions);
  take(traffic.sectors, sectors - ideal);
  take(traffic.lines, cacheLinesOf(access) - std::max(ideal * sectorBytes / lineBytes, real(access.counters.requests)));
  if (access.kind == AccessKind::Load) {
    loadLess(traffic, (sectors - ideal) * sectorBytes);
  } else {
    take(traffic.storedBytes, (sectors - ideal) * sectorBytes);
    take(traffic.partialStores, sectors);
  }
  // Sectors of which the kernel uses only a part would no longer be moved whole.
  const ArrayProfile& array = profile.arrayOf(access);
  take(profile.work.bytes, real(array.readBytes + array.writtenBytes - array.accessedBytes));
  return profile;
}

Profile ifStaged(Profile profile) {
  Work& work = profile.work;
  double saved = 0;
  for (const ArrayProfile& array : profile.arrays) {
    Counters loads;
    double lines = 0;
    for (const AccessProfile& access : profile.accesses) {
      if (access.buffer != array.buffer || access.space != simt::MemorySpace::Global || access.kind != AccessKind::Load)
        continue;
      loads += access.counters;
      lines += cacheLinesOf(access);
    }
    const double sectors = real(loads.transactions), needed = real(array.blockBytes) / sectorBytes;
    if (sectors <= 2 * needed) continue;
    const double repeated = 1 - needed / sectors;
    take(work.traffic.sectors, repeated * sectors);
    take(work.traffic.lines, repeated * lines);
    loadLess(work.traffic, repeated * sectors * sectorBytes);
    // Reading along a row, the compiler merges four loads from shared memory into one.
    work.wavefronts += real(loads.requests) * 0.75;
    saved += repeated * real(loads.requests);
  }
  work.waits *= 1 - saved / std::max(real(profile.totals.loadRequests), 1.0);
  return profile;
}

Profile ifVectorised(Profile profile, const AccessProfile& access) {
  const int elements = std::max(vectorBytes / access.laneBytes, 1);
  profile.grid = {std::max<int64_t>(volume(profile.grid) / elements, 1), 1, 1};
  Work& work = profile.work;
  work.waits /= elements;
  // The arithmetic on the elements stays, and the rest is shared among them.
  const double arithmetic = std::min(work.flops / warpSize, work.instructions);
  work.instructions = arithmetic + (work.instructions - arithmetic) / elements;
  return profile;
}

} // namespace tilescope::advisor
