#include "core/advisor/inspection.h"
#include "core/report/text_lines.h"

namespace tilescope::report {
namespace {

using namespace advisor;

std::string bytesText(int64_t bytes) { return formatBytes(static_cast<double>(bytes)); }

/// A terminal may not take more than ASCII.
std::string timeText(double seconds) { return formatSeconds(seconds, "us"); }

void addSpeedUp(std::string& text, const SpeedUp& speedUp) {
  const Prediction& conversion = speedUp.conversion.prediction;
  addLine(text, "  conversion (modelled): {}, {} against the original's {}, limited by {}", speedUp.figure(),
          timeText(conversion.seconds), timeText(speedUp.original.seconds), conversion.limitedBy);
  if (speedUp.isEnlarged) addLine(text, "    at sizes that fill the GPU: {}", speedUp.launch);
  if (speedUp.isTooSmall) addLine(text, "    the launch is too small to tell; give real sizes with --launch");
  if (speedUp.isLoss()) addLine(text, "    keep this kernel in CUDA: {}", speedUp.reason());
}

void addSemantics(std::string& text, const Semantics& semantics) {
  addLine(text, "  parallelism: {}. {}", semantics.parallelism, semantics.parallelismText);
  for (const Reduction& each : semantics.reductions)
    addLine(text, "    reduction   line {:<4} {} is reduced with {} across the {}", each.range.line, each.name,
            each.operation, each.across);
  for (const Induction& each : semantics.inductions)
    addLine(text, "    induction   line {:<4} {} starts at {} and is updated with {}{}", each.range.line, each.name,
            each.start, each.step,
            each.motion == Induction::Motion::Steps ? "" : fmt::format(" ({})", motionName(each.motion)));
  for (const Dependence& each : semantics.dependences)
    addLine(text, "    dependence  line {:<4} {} on {}, after line {}{}{}", each.second.line, dependenceName(each.kind),
            each.array, each.first.line, each.isLoopCarried ? " in an earlier iteration" : "",
            each.crossesThreads ? ", across threads" : "");
}

/// With counters where the launch has them.
void addAccesses(std::string& text, const Inspection& inspection) {
  std::vector<std::vector<std::string>> rows{
      {"line", "access", "class", "requests", "sectors or wavefronts", "efficiency"}};
  for (const ClassedAccess& access : inspection.semantics.accesses) {
    rows.push_back({std::to_string(access.range.line),
                    fmt::format("{} {} {}[{}]", spaceName(access.space), kindName(access.kind), access.array,
                                access.index.size() > 40 ? "..." : access.index),
                    std::string(className(access.shape))});
    if (!inspection.profile) continue;
    Counters sum;
    for (const AccessProfile& each : inspection.profile->accesses)
      if (each.range.line == access.range.line && each.range.column == access.range.column &&
          each.array == access.array && each.kind == access.kind)
        sum += each.counters;
    rows.back().insert(rows.back().end(), {std::to_string(sum.requests), std::to_string(sum.transactions),
                                           sum.requests > 0 ? fmt::format("{:.0f}%", 100 * sum.efficiency()) : "-"});
  }
  if (rows.size() > 1) text += tableOf(rows, "    ");
}

void addMemory(std::string& text, const Inspection& inspection, const Profile& profile) {
  const MemoryTotals& totals = profile.totals;
  addLine(text, "  launch {}: {}", inspection.launchOrigin, profile.launch);
  addLine(text, "  work: {:.0f} FLOPs, {} of device memory traffic, {:.3g} FLOP per byte", profile.work.flops,
          formatBytes(profile.work.bytes), profile.work.flopsPerByte());
  addLine(text, "  memory ({}):", profile.method);
  addLine(text, "    global loads: {} requests, {} sectors; stores: {} requests, {} sectors; coalescing {:.0f}%",
          totals.loadRequests, totals.loadSectors, totals.storeRequests, totals.storeSectors, 100 * totals.coalescing);
  if (totals.atomicRequests > 0)
    addLine(text, "    global atomics: {} requests, {} sectors", totals.atomicRequests, totals.atomicSectors);
  if (totals.sharedLoadRequests + totals.sharedStoreRequests > 0)
    addLine(text, "    shared loads: {} wavefronts; stores: {} wavefronts; bank conflicts: {}",
            totals.sharedLoadWavefronts, totals.sharedStoreWavefronts, totals.bankConflicts);
  for (const ArrayProfile& array : profile.arrays)
    if (array.space != simt::MemorySpace::Shared && array.accessedBytes > 0)
      addLine(text, "    {}: {} read, {} written, {:.3g} accesses per byte, {} of L2 traffic", array.name,
              bytesText(array.readBytes), bytesText(array.writtenBytes), array.reuse(), bytesText(array.blockBytes));
}

} // namespace

std::string inspectionText(const Inspection& inspection) {
  std::string text;
  addSemantics(text, inspection.semantics);
  if (inspection.profile)
    addMemory(text, inspection, *inspection.profile);
  else
    addLine(text, "  memory: not counted: {}", inspection.whyNoProfile);
  addAccesses(text, inspection);
  const Resources& resources = inspection.resources;
  addLine(text,
          "  resources (modelled): about {} registers, spill risk {}, {} of shared memory; occupancy on the {} "
          "{:.0f}%, limited by {}",
          resources.registers, riskName(resources.spillRisk), bytesText(resources.sharedBytes), inspection.gpu.name,
          100 * resources.occupancy.fraction, resources.occupancy.limitedBy);
  if (const auto& prediction = inspection.prediction)
    addLine(text, "  time (modelled): {} on the {}, limited by {}", timeText(prediction->seconds), prediction->gpu,
            prediction->limitedBy);
  if (inspection.speedUp) addSpeedUp(text, *inspection.speedUp);
  if (!inspection.whyNoSpeedUp.empty()) addLine(text, "  conversion: not modelled: {}", inspection.whyNoSpeedUp);
  return text;
}

} // namespace tilescope::report
