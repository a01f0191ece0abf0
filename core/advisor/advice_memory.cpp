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

  /// Those that ran, and whose addresses owe nothing to invented data.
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
    return access.laneStride ? fmt::format(", since its lanes are {} bytes apart", std::abs(*access.laneStride)) : "";
  }

  void adviseOnCoalescing(const ArrayProfile& array, AccessKind kind) {
    const AccessProfile* worst = nullptr;
    int64_t waste = 0;
    const std::vector<const AccessProfile*> accesses = accessesOf(array, kind);
    for (const AccessProfile* access : accesses) {
      // Every other element is a half, which ragged ends may round down.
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
           fmt::format("the {} of {} is {:.0f}% coalesced: a request takes {:.1f} sectors where {:.1f} would do{}",
                       kindName(kind), array.name, 100 * counters.efficiency(), counters.transactionsPerRequest(),
                       real(counters.idealTransactions) / real(counters.requests), spacing(*worst)),
           "Let neighbouring threads touch neighbouring elements, through shared memory if need be."});
      return;
    }
    // A stencil's neighbours cannot all be aligned, and the length of a row is the data's and not the kernel's.
    if (accesses.size() != 1 || !accesses[0]->isMisaligned || array.reuse() > 1.5 || !isShifted(*accesses[0])) return;
    advice_.push_back(
        {"W400", accesses[0]->range,
         fmt::format("the {} of {} is misaligned: most warps start inside a {}-byte sector, and take one sector more",
                     kindName(kind), array.name, sectorBytes),
         "Make the offset a multiple of 32 bytes."});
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
    std::string workaround = "No padding helps here. Let neighbouring threads touch neighbouring words.";
    if (const auto& padding = array.padding)
      workaround =
          fmt::format("{} That {} the conflicts: {} wavefronts become {}.", padding->advice,
                      padding->endsConflicts ? "ends" : "lessens", padding->wavefrontsBefore, padding->wavefrontsAfter);
    const int ways =
        (worst.sample->transactions + worst.sample->idealTransactions - 1) / worst.sample->idealTransactions;
    advice_.push_back({"W401", worst.range,
                       fmt::format("the {} of {} has {}-way bank conflicts{}", kindName(worst.kind), array.name, ways,
                                   spacing(worst)),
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
        advice_.push_back({"I401", first.range,
                           fmt::format("each thread {}s {} consecutive bytes of {}, {} at a time", kindName(kind),
                                       record, array.name, first.laneBytes),
                           fmt::format("Move {} bytes at once through a vector type, such as float{}.",
                                       record == 8 ? 8 : vectorBytes, record == 8 ? 2 : 4)});
      } else {
        advice_.push_back({"I402", first.range,
                           fmt::format("{} is used as an array of {}-byte records", array.name, record),
                           "With one array for each field, a warp's accesses would be consecutive."});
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
                       fmt::format("a block loads each part of {} that it uses about {:.0f} times", array.name, times),
                       "Stage a tile of it in shared memory, or keep it in registers."});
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
         fmt::format("{} is streamed {} bytes a thread at a time", first->array, first->laneBytes),
         fmt::format(
             "If it is aligned, let each thread load {} elements at once through a vector type, such as float4.",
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
