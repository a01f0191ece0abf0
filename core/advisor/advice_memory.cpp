#include "core/advisor/advice.h"

#include <algorithm>
#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using simt::MemorySpace;

/// Waste below this share of the kernel's traffic is not worth a warning.
constexpr double notableShare = 0.05;
constexpr int vectorBytes = 16;

double real(int64_t number) { return static_cast<double>(number); }
int64_t wasteOf(const AccessProfile& access) {
  return access.counters.transactions - access.counters.idealTransactions;
}

class Adviser {
public:
  Adviser(const Reading& reading, const Guessed& guessed, const Observation& seen)
      : reading_(reading), guessed_(guessed), seen_(seen), profile_(seen.profile), totals_(profile_.totals) {}

  std::vector<Diagnostic> run() && {
    for (const ArrayProfile& array : profile_.arrays) {
      if (array.space == MemorySpace::Shared) adviseOnBanks(array);
      if (array.space != MemorySpace::Global) continue;
      for (const AccessKind kind : {AccessKind::Load, AccessKind::Store}) adviseOnCoalescing(array, kind);
      adviseOnLayout(array);
      adviseOnReuse(array);
    }
    if (!hasVectorAdvice_) adviseOnStreams();
    return std::move(advice_);
  }

private:
  const simt::Op& opOf(const AccessProfile& access) const {
    return *seen_.accesses[&access - profile_.accesses.data()].op;
  }

  /// The accesses that ran, and whose addresses do not depend on generated test data.
  std::vector<const AccessProfile*> accessesOf(const ArrayProfile& array, std::optional<AccessKind> kind = {}) const {
    std::vector<const AccessProfile*> found;
    for (const AccessProfile& access : profile_.accesses)
      if (access.buffer == array.buffer && access.sample &&
          (kind ? access.kind == *kind : access.kind != AccessKind::Atomic) &&
          guessed_.dataBehind({opOf(access).index()}).empty())
        found.push_back(&access);
    return found;
  }

  /// Whether a constant, or a parameter that the user gave, is added to the index.
  bool isShifted(const AccessProfile& access) const {
    const Polynomial& index = reading_.indexing.of(opOf(access).index());
    const auto isParameter = [&](ValueId atom) { return reading_.flow.definition(atom).code == simt::Opcode::Param; };
    const auto isOffset = [&](const auto& term) { return std::ranges::all_of(term.first, isParameter); };
    return std::ranges::any_of(index.terms(), isOffset) && guessed_.scalarBehind({opOf(access).index()}).empty();
  }

  static std::string spacing(const AccessProfile& access) {
    return access.laneStride
               ? fmt::format(", because adjacent threads access addresses {} bytes apart", std::abs(*access.laneStride))
               : "";
  }

  void adviseOnCoalescing(const ArrayProfile& array, AccessKind kind) {
    const AccessProfile* worst = nullptr;
    int64_t waste = 0;
    const std::vector<const AccessProfile*> accesses = accessesOf(array, kind);
    for (const AccessProfile* access : accesses) {
      // A stride of two elements is 50% efficient, and partial warps may make it slightly less.
      if (access->counters.efficiency() >= (access->laneStride == 2 * access->laneBytes ? 0.4 : 0.5) ||
          (access->counters.transactionsPerRequest() < 4 && !access->laneStride))
        continue;
      waste += wasteOf(*access);
      if (worst == nullptr || wasteOf(*access) > wasteOf(*worst)) worst = access;
    }
    if (worst != nullptr && real(waste) >= notableShare * real(totals_.loadSectors + totals_.storeSectors)) {
      const Counters& counters = worst->counters;
      advice_.push_back(
          {"W400", worst->range,
           fmt::format("the {} of '{}' is uncoalesced ({:.0f}% efficient): {:.1f} sectors per request, ideal {:.1f}{}",
                       kindName(kind), array.name, 100 * counters.efficiency(), counters.transactionsPerRequest(),
                       real(counters.idealTransactions) / real(counters.requests), spacing(*worst)),
           "Make adjacent threads access adjacent elements. If the layout does not allow that, stage the data through "
           "shared memory."});
      return;
    }
    // A stencil's neighbours cannot all be aligned, and the row length is a property of the data, not of the kernel.
    if (accesses.size() != 1 || !accesses[0]->isMisaligned || array.reuse() > 1.5 || !isShifted(*accesses[0])) return;
    advice_.push_back(
        {"W400", accesses[0]->range,
         fmt::format("the {} of '{}' is misaligned: most warps start in the middle of a {}-byte sector, so "
                     "each request needs one extra sector",
                     kindName(kind), array.name, sectorBytes),
         "Make the offset into the array a multiple of 32 bytes."});
  }

  void adviseOnBanks(const ArrayProfile& array) {
    const std::vector<const AccessProfile*> accesses = accessesOf(array);
    if (accesses.empty()) return;
    int64_t waste = 0;
    for (const AccessProfile* access : accesses) waste += wasteOf(*access);
    const AccessProfile& worst =
        **std::ranges::max_element(accesses, {}, [](const AccessProfile* each) { return wasteOf(*each); });
    if (worst.counters.efficiency() > 0.8 ||
        real(waste) < notableShare * real(totals_.sharedLoadWavefronts + totals_.sharedStoreWavefronts))
      return;
    std::string workaround = "Padding does not help here. Make adjacent threads access adjacent 4-byte words.";
    if (const auto& padding = array.padding)
      workaround = fmt::format("{} That {} the conflicts: the array's shared-memory wavefronts drop from {} to {}.",
                               padding->advice, padding->endsConflicts ? "removes" : "reduces",
                               padding->wavefrontsBefore, padding->wavefrontsAfter);
    const int ways = worst.sample->conflictWays();
    advice_.push_back({"W401", worst.range,
                       fmt::format("the {} of '{}' has a {}-way bank conflict{}", kindName(worst.kind), array.name,
                                   ways, spacing(worst)),
                       workaround});
  }

  /// Each thread takes several fields of one small record.
  void adviseOnLayout(const ArrayProfile& array) {
    for (const AccessKind kind : {AccessKind::Load, AccessKind::Store}) {
      const std::vector<const AccessProfile*> accesses = accessesOf(array, kind);
      if (accesses.empty()) continue;
      const AccessProfile& first = *accesses.front();
      const int64_t record = first.laneStride.value_or(0);
      const Access& written = reading_.accessOf(opOf(first));
      const Polynomial index = reading_.indexing.atStart(reading_.indexing.of(written));
      if (record <= first.laneBytes || record > 64 ||
          !reading_.indexing.strideAlong(index, simt::threadAxis(0)).asConstant())
        continue;
      int64_t bytes = 0;
      for (const AccessProfile* access : accesses) bytes += access->counters.bytes;
      const bool takesAll = 10 * bytes >= 9 * (kind == AccessKind::Load ? array.readBytes : array.writtenBytes);
      if (takesAll && (record == 8 || record % vectorBytes == 0) && first.laneBytes < vectorBytes) {
        hasVectorAdvice_ = true;
        advice_.push_back(
            {"I401", first.range,
             fmt::format("each thread {}s {} consecutive bytes of '{}', but only {} bytes per instruction",
                         kindName(kind), record, array.name, first.laneBytes),
             fmt::format("Access {} bytes at once with a vector type such as float{}.", record == 8 ? 8 : vectorBytes,
                         record == 8 ? 2 : 4)});
      } else {
        advice_.push_back(
            {"I402", first.range,
             fmt::format("'{}' is accessed as an array of {}-byte structs, so the accesses of a warp are strided",
                         array.name, record),
             "Use a struct of arrays, with one array for each field, so that the accesses coalesce."});
      }
      return;
    }
  }

  void adviseOnReuse(const ArrayProfile& array) {
    const std::vector<const AccessProfile*> loads = accessesOf(array, AccessKind::Load);
    if (loads.empty() || totals_.sharedLoadRequests > 0 || array.blockBytes < int64_t{256} * volume(profile_.grid))
      return;
    Counters sum;
    for (const AccessProfile* load : loads) sum += load->counters;
    const double times = real(sum.bytes) / real(array.blockBytes);
    if (times < 3.5 || 4 * sum.transactions < totals_.loadSectors) return;
    advice_.push_back({"I402", loads.front()->range,
                       fmt::format("each block loads the same elements of '{}' from global memory about {:.0f} times",
                                   array.name, times),
                       "Stage a tile of the array in shared memory, or keep the values in registers."});
  }

  /// A kernel that only streams is limited by the bytes that it keeps in flight.
  void adviseOnStreams() {
    const AccessProfile* first = nullptr;
    for (const AccessProfile& access : profile_.accesses) {
      if (access.space != MemorySpace::Global || !access.sample) continue;
      if (access.laneBytes > 4) return;
      if (access.kind != AccessKind::Load || access.laneStride.value_or(0) == 0) continue;
      if (access.laneStride != access.laneBytes) return;
      if (first == nullptr && profile_.arrayOf(access).reuse() < 1.5 &&
          !reading_.isIndirect(reading_.accessOf(opOf(access))))
        first = &access;
    }
    if (first == nullptr || profile_.work.flopsPerByte() > 4 || totals_.coalescing < 0.6) return;
    advice_.push_back(
        {"I401", first->range,
         fmt::format(
             "each thread loads only {1} bytes of '{0}' per instruction, which may not saturate the memory bandwidth",
             first->array, first->laneBytes),
         fmt::format("If the array is 16-byte aligned, let each thread load {} elements at once with a vector type "
                     "such as float4.",
                     vectorBytes / first->laneBytes)});
  }

  const Reading& reading_;
  const Guessed& guessed_;
  const Observation& seen_;
  const Profile& profile_;
  const MemoryTotals& totals_;
  std::vector<Diagnostic> advice_;
  bool hasVectorAdvice_ = false;
};

} // namespace

std::vector<Diagnostic> adviseOnMemory(const Reading& reading, const Guessed& guessed, const Observation& seen) {
  return Adviser(reading, guessed, seen).run();
}

} // namespace tilescope::advisor
