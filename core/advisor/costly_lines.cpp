#include "core/advisor/costly_lines.h"

#include "core/advisor/profile/what_if.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tilescope::advisor {
namespace {

using simt::MemorySpace;

/// A line with less of the time is not worth the reader's.
constexpr double leastShare = 0.02;
/// A smaller gain is within the model's noise.
constexpr double leastGain = 1.02;

double real(int64_t number) { return static_cast<double>(number); }
bool isSameLine(const SourceRange& one, const SourceRange& other) {
  return one.file == other.file && one.line == other.line;
}

/// What a line does that is named in words, and how it is usually made cheaper.
struct Remark {
  std::string cause;
  std::string fix;
  bool hasWaste = true;
};

class Attribution {
public:
  Attribution(const Inspection& inspection, const std::vector<Diagnostic>& advice)
      : inspection_(inspection), advice_(advice), model_(*inspection.model), profile_(model_.profile),
        ceilings_(model_.prediction.ceilings), totals_(ceilings_.size()) {
    for (const LineWork& line : model_.lines) {
      std::vector<double>& loads = loads_.emplace_back();
      for (const Ceiling& ceiling : ceilings_) loads.push_back(loadOn(ceiling.name, line));
      std::ranges::transform(totals_, loads, totals_.begin(), std::plus());
    }
  }

  std::vector<CostlyLine> costliest(size_t count) const {
    std::vector<std::pair<double, size_t>> order;
    for (size_t line = 0; line < loads_.size(); ++line) {
      const std::vector<double> parts = partsOfTime(line);
      const double share = std::reduce(parts.begin(), parts.end());
      if (model_.lines[line].range.line > 0 && share >= leastShare) order.emplace_back(-share, line);
    }
    std::ranges::sort(order);
    order.resize(std::min(order.size(), count));
    std::vector<CostlyLine> lines;
    lines.reserve(order.size());
    for (const auto& [negated, line] : order) lines.push_back(explained(line, -negated));
    return lines;
  }

private:
  std::vector<const AccessProfile*> accessesOn(const SourceRange& line) const {
    std::vector<const AccessProfile*> found;
    for (const AccessProfile& access : profile_.accesses)
      if (isSameLine(access.range, line) && access.sample) found.push_back(&access);
    return found;
  }

  /// An array's distinct bytes are shared among its accesses by their sectors.
  double deviceBytesOf(const AccessProfile& access) const {
    double sectors = 0;
    for (const AccessProfile& other : profile_.accesses)
      if (other.buffer == access.buffer) sectors += real(other.counters.transactions);
    const ArrayProfile& array = profile_.arrayOf(access);
    return real(array.readBytes + array.writtenBytes) * real(access.counters.transactions) / std::max(sectors, 1.0);
  }

  /// In any unit, as long as it is the same for all lines.
  double loadOn(const std::string& ceiling, const LineWork& line) const {
    double bytes = 0, sectors = 0, atomics = 0, lookUps = 0;
    for (const AccessProfile* access : accessesOn(line.range)) {
      const double transactions = real(access->counters.transactions);
      if (access->space == MemorySpace::Shared && access->kind == AccessKind::Atomic)
        lookUps += real(access->counters.lanes);
      if (access->space != MemorySpace::Global && access->space != MemorySpace::Texture) continue;
      bytes += deviceBytesOf(*access);
      sectors += transactions;
      lookUps += cacheLinesOf(*access);
      if (access->kind == AccessKind::Atomic) atomics += transactions;
    }
    // Rough cycles, as in the model's own sum.
    const double waiting = 400 * line.waits + 50 * line.barriers + 2 * line.instructions;
    const std::map<std::string_view, double> loads{{"device memory", bytes},
                                                   {"arithmetic", line.flops},
                                                   {"L2 cache", sectors},
                                                   {"L1 and shared memory", line.wavefronts + lookUps},
                                                   {"instruction issue", line.instructions},
                                                   {"latency", waiting},
                                                   {"atomics", atomics}};
    return loads.contains(ceiling) ? loads.at(ceiling) : 0;
  }

  double shareOfCeiling(size_t line, size_t ceiling) const {
    return totals_[ceiling] > 0 ? loads_[line][ceiling] / totals_[ceiling] : 0;
  }

  /// For each ceiling, the share of the time that the line spends under it.
  std::vector<double> partsOfTime(size_t line) const {
    std::vector<double> parts = hardware::sharesOfTime(ceilings_);
    for (size_t ceiling = 0; ceiling < parts.size(); ++ceiling) parts[ceiling] *= shareOfCeiling(line, ceiling);
    return parts;
  }

  double gainIfFree(size_t line) const {
    std::vector<Ceiling> lower = ceilings_;
    for (size_t ceiling = 0; ceiling < lower.size(); ++ceiling)
      lower[ceiling].seconds *= 1 - shareOfCeiling(line, ceiling);
    const double seconds = model_.prediction.seconds;
    return seconds / (seconds - hardware::overlappedSeconds(ceilings_) + hardware::overlappedSeconds(lower));
  }

  double gainOf(const Profile& changed) const {
    return model_.prediction.seconds / predict(changed, model_.resources, inspection_.gpu).seconds;
  }

  const Diagnostic* adviceOn(const AccessProfile& access, std::string_view code) const {
    const auto found = std::ranges::find_if(advice_, [&](const Diagnostic& each) {
      return each.code == code && isSameLine(each.range, access.range) &&
             each.message.find("'" + access.array + "'") != std::string::npos;
    });
    return found == advice_.end() ? nullptr : &*found;
  }

  CostlyLine conflictFix(const AccessProfile& access) const {
    CostlyLine fix{.cause = fmt::format("The {} of '{}' has a {}-way bank conflict.", kindName(access.kind),
                                        access.array, access.sample->conflictWays()),
                   .fix = "Make adjacent threads access adjacent 4-byte words, for example by swizzling the index."};
    double saved = 1 - access.counters.efficiency();
    // Paddings are searched for only at the sizes of the check.
    const auto& padding = inspection_.profile->arrayOf(access).padding;
    if (padding) {
      fix.fix = padding->advice;
      fix.edit = padding->edit;
      saved = 1 - real(padding->wavefrontsAfter) / real(padding->wavefrontsBefore);
    }
    double wavefronts = 0;
    for (const AccessProfile& other : profile_.accesses)
      if (padding ? other.buffer == access.buffer : &other == &access) wavefronts += modelledWavefrontsOf(other);
    Profile changed = profile_;
    changed.work.wavefronts -= saved * wavefronts;
    fix.gain = gainOf(changed);
    return fix;
  }

  /// The compiler merges some shared loads, so the model has fewer wavefronts than the counters.
  double modelledWavefrontsOf(const AccessProfile& access) const {
    double counted = 0;
    for (const AccessProfile* other : accessesOn(access.range))
      if (other->space == MemorySpace::Shared) counted += real(other->counters.transactions);
    const auto line =
        std::ranges::find_if(model_.lines, [&](auto& one) { return isSameLine(one.range, access.range); });
    if (line == model_.lines.end() || counted == 0) return 0;
    return real(access.counters.transactions) * std::min(line->wavefronts / counted, 1.0);
  }

  std::vector<CostlyLine> fixesFor(const AccessProfile& access) const {
    std::vector<CostlyLine> fixes;
    const Counters& counters = access.counters;
    const auto add = [&](std::string cause, std::string fix, const Profile& changed) {
      fixes.push_back({.cause = std::move(cause), .fix = std::move(fix), .gain = gainOf(changed)});
    };
    const auto sentence = [](std::string text) {
      text.front() = static_cast<char>(std::toupper(text.front()));
      return text + ".";
    };
    if (access.kind == AccessKind::Atomic) return fixes;
    if (access.space == MemorySpace::Shared && counters.efficiency() < 0.9) fixes.push_back(conflictFix(access));
    if (access.space != MemorySpace::Global) return fixes;
    // Addresses that come from data have no stride, and no order of the threads would coalesce them.
    if (counters.efficiency() <= 0.5 && (access.laneStride || adviceOn(access, "W400")))
      add(fmt::format("The {} of '{}' is uncoalesced: {:.3g} sectors per request, ideal {:.3g}.", kindName(access.kind),
                      access.array, counters.transactionsPerRequest(),
                      real(counters.idealTransactions) / real(counters.requests)),
          "Make adjacent threads access adjacent elements, or stage the data through shared memory.",
          ifCoalesced(profile_, access));
    if (const Diagnostic* reuse = adviceOn(access, "I402"); reuse && reuse->message.starts_with("each block"))
      add(fmt::format("Each block loads the same elements of '{}' from global memory again and again.", access.array),
          reuse->workaround, ifStaged(profile_));
    if (const Diagnostic* vector = adviceOn(access, "I401"); vector && counters.efficiency() > 0.5)
      add(sentence(vector->message), vector->workaround, ifVectorised(profile_, access));
    return fixes;
  }

  Remark remarkOn(const std::string& ceiling, const LineWork& line) const {
    double bytes = 0, sectors = 0, idealSectors = 0;
    bool hasAtomics = false;
    for (const AccessProfile* access : accessesOn(line.range)) {
      hasAtomics = hasAtomics || access->kind == AccessKind::Atomic;
      if (access->space != MemorySpace::Global) continue;
      bytes += deviceBytesOf(*access);
      sectors += real(access->counters.transactions);
      idealSectors += real(access->counters.idealTransactions);
    }
    if (hasAtomics && ceiling != "device memory")
      return {"Its atomics wait for each other.",
              "Combine the values within the warp or the block first, and issue one atomic for the result."};
    if (sectors > line.wavefronts && sectors >= 2 * idealSectors)
      return {"The threads of a warp access scattered addresses.",
              "Order the data or the indices so that adjacent threads access adjacent elements."};
    if (ceiling == "device memory")
      return {fmt::format("It moves {} to or from device memory, in coalesced accesses.", formatBytes(bytes)),
              "Only a narrower type, or fusing with the kernel before or after, would move less.", false};
    if (line.flops > 0 && (ceiling == "arithmetic" || line.flops >= warpSize * line.instructions))
      return {fmt::format("It does {:.0f}% of the floating-point work.", 100 * line.flops / profile_.work.flops),
              "Use a narrower type, or tensor cores for a matrix multiply."};
    if (ceiling == "latency" && line.barriers > 0)
      return {"Warps wait for each other at this barrier.",
              "Do more work between barriers, or exchange values with warp shuffles."};
    if (ceiling == "latency" && line.waits > 0)
      return {"Warps wait for its loads, with too few others in flight.",
              "Load several independent elements per thread before using any, or raise the occupancy."};
    if (ceiling == "L2 cache" || (ceiling == "L1 and shared memory" && line.wavefronts == 0))
      return {fmt::format("It requests {} from the caches.", formatBytes(sectors * sectorBytes)),
              "Keep reused values in registers, by computing several outputs per thread."};
    if (ceiling == "L1 and shared memory")
      return {fmt::format("It takes {:.0f}% of the wavefronts of shared memory and shuffles.",
                          100 * line.wavefronts / profile_.work.wavefronts),
              "Keep reused values in registers, by computing several outputs per thread."};
    return {fmt::format("It issues {:.0f}% of the instructions.", 100 * line.instructions / profile_.work.instructions),
            "Move invariant work out of loops, and avoid integer division and precise maths functions."};
  }

  CostlyLine explained(size_t number, double share) const {
    const LineWork& line = model_.lines[number];
    CostlyLine best;
    for (const AccessProfile* access : accessesOn(line.range))
      for (CostlyLine& fix : fixesFor(*access))
        if (fix.gain > best.gain.value_or(leastGain)) best = std::move(fix);
    if (!best.gain) {
      const std::vector<double> parts = partsOfTime(number);
      Remark remark = remarkOn(ceilings_[std::ranges::max_element(parts) - parts.begin()].name, line);
      best = {.cause = std::move(remark.cause), .fix = std::move(remark.fix), .isBound = remark.hasWaste};
      if (remark.hasWaste) best.gain = gainIfFree(number);
    }
    best.range = line.range;
    best.share = share;
    return best;
  }

  const Inspection& inspection_;
  const std::vector<Diagnostic>& advice_;
  const Model& model_;
  const Profile& profile_;
  const std::vector<Ceiling>& ceilings_;
  std::vector<std::vector<double>> loads_; ///< Of each line on each ceiling.
  std::vector<double> totals_;
};

} // namespace

std::vector<CostlyLine> costliestLines(const Inspection& inspection, const std::vector<Diagnostic>& advice,
                                       size_t count) {
  return Attribution(inspection, advice).costliest(count);
}

} // namespace tilescope::advisor
