#include "core/report/json_inspection.h"

namespace tilescope::report {
namespace {

using namespace advisor;

Json semanticsJson(const Semantics& semantics) {
  const auto reduction = [](const Reduction& each) {
    return Json{{"name", each.name}, {"operator", each.operation}, {"across", each.across}, {"line", each.range.line}};
  };
  const auto induction = [](const Induction& each) {
    return Json{{"name", each.name},
                {"motion", motionName(each.motion)},
                {"start", each.start},
                {"step", each.step},
                {"line", each.range.line}};
  };
  const auto access = [](const ClassedAccess& each) {
    return Json{{"array", each.array},         {"space", spaceName(each.space)},
                {"kind", kindName(each.kind)}, {"class", className(each.shape)},
                {"index", each.index},         {"line", each.range.line},
                {"column", each.range.column}};
  };
  const auto dependence = [](const Dependence& each) {
    return Json{{"kind", dependenceName(each.kind)},  {"array", each.array},
                {"first_line", each.first.line},      {"second_line", each.second.line},
                {"loop_carried", each.isLoopCarried}, {"crosses_threads", each.crossesThreads}};
  };
  return {{"parallelism", semantics.parallelism},
          {"reductions", listOf(semantics.reductions, reduction)},
          {"inductions", listOf(semantics.inductions, induction)},
          {"accesses", listOf(semantics.accesses, access)},
          {"dependences", listOf(semantics.dependences, dependence)}};
}

Json accessJson(const AccessProfile& access) {
  const Counters& counters = access.counters;
  const std::string unit = access.space == simt::MemorySpace::Shared     ? "wavefronts"
                           : access.space == simt::MemorySpace::Constant ? "addresses"
                                                                         : "sectors";
  Json json{{"array", access.array},
            {"space", spaceName(access.space)},
            {"kind", kindName(access.kind)},
            {"line", access.range.line},
            {"column", access.range.column},
            {"lane_bytes", access.laneBytes},
            {"requests", counters.requests},
            {unit, counters.transactions},
            {"ideal_" + unit, counters.idealTransactions},
            {"efficiency", counters.efficiency()}};
  if (access.laneStride) json["lane_stride"] = *access.laneStride;
  return json;
}

Json arrayJson(const ArrayProfile& array) {
  Json json{{"name", array.name},
            {"space", spaceName(array.space)},
            {"bytes", array.bytes},
            {"accessed_bytes", array.accessedBytes}};
  if (array.space != simt::MemorySpace::Shared)
    json.update({{"read_bytes", array.readBytes},
                 {"written_bytes", array.writtenBytes},
                 {"block_bytes", array.blockBytes},
                 {"reuse", array.reuse()}});
  if (const auto& padding = array.padding)
    json["padding"] = {{"elements", padding->elements},
                       {"every", padding->every},
                       {"wavefronts_before", padding->wavefrontsBefore},
                       {"wavefronts_after", padding->wavefrontsAfter},
                       {"ends_conflicts", padding->endsConflicts},
                       {"advice", padding->advice}};
  return json;
}

Json memoryJson(const Profile& profile) {
  const MemoryTotals& totals = profile.totals;
  return {{"load_requests", totals.loadRequests},
          {"load_sectors", totals.loadSectors},
          {"store_requests", totals.storeRequests},
          {"store_sectors", totals.storeSectors},
          {"shared_load_wavefronts", totals.sharedLoadWavefronts},
          {"shared_store_wavefronts", totals.sharedStoreWavefronts},
          {"coalescing", totals.coalescing},
          {"atomic_requests", totals.atomicRequests},
          {"atomic_sectors", totals.atomicSectors},
          {"shared_load_requests", totals.sharedLoadRequests},
          {"shared_store_requests", totals.sharedStoreRequests},
          {"bank_conflicts", totals.bankConflicts},
          {"sampled", profile.isSampled},
          {"complete", profile.isComplete},
          {"method", profile.method},
          {"accesses", listOf(profile.accesses, accessJson)},
          {"arrays", listOf(profile.arrays, arrayJson)}};
}

Json resourcesJson(const Inspection& inspection) {
  const Resources& resources = inspection.resources;
  const Occupancy& occupancy = resources.occupancy;
  return {{"gpu", inspection.gpu.name},
          {"registers", resources.registers},
          {"register_limit", resources.registerLimit},
          {"local_bytes", resources.localBytes},
          {"spill_risk", riskName(resources.spillRisk)},
          {"shared_bytes", resources.sharedBytes},
          {"occupancy", occupancy.fraction},
          {"resident_blocks", occupancy.blocks},
          {"limited_by", occupancy.limitedBy}};
}

Json predictionJson(const Prediction& prediction) {
  const auto ceiling = [](const Ceiling& each) { return Json{{"name", each.name}, {"seconds", each.seconds}}; };
  return {{"gpu", prediction.gpu},
          {"seconds", prediction.seconds},
          {"limited_by", prediction.limitedBy},
          {"gflops", prediction.gflops},
          {"gb_per_second", prediction.gbPerSecond},
          {"ceilings", listOf(prediction.ceilings, ceiling)}};
}

Json speedUpJson(const SpeedUp& speedUp) {
  return {{"method", "modelled"},
          {"ratio", speedUp.ratio()},
          {"launch", speedUp.launch},
          {"enlarged", speedUp.isEnlarged},
          {"too_small", speedUp.isTooSmall},
          {"keep_in_cuda", speedUp.isLoss()},
          {"reason", speedUp.isLoss() ? speedUp.reason() : ""},
          {"original", predictionJson(speedUp.original)},
          {"conversion", predictionJson(speedUp.conversion.prediction)}};
}

} // namespace

void addInspection(Json& kernel, const Inspection& inspection) {
  kernel["semantics"] = semanticsJson(inspection.semantics);
  kernel["resources"] = resourcesJson(inspection);
  if (!inspection.profile || !inspection.prediction) {
    kernel["no_launch"] = inspection.whyNoProfile;
    return;
  }
  const Profile& profile = *inspection.profile;
  kernel["semantics"].update(
      {{"flops", profile.work.flops}, {"bytes", profile.work.bytes}, {"flops_per_byte", profile.work.flopsPerByte()}});
  kernel["launch"] = {{"grid", profile.grid},
                      {"block", profile.block},
                      {"shared_bytes", profile.dynamicSharedBytes},
                      {"text", profile.launch},
                      {"origin", inspection.launchOrigin}};
  kernel["memory"] = memoryJson(profile);
  kernel["prediction"] = predictionJson(*inspection.prediction);
  if (inspection.speedUp) kernel["prediction"]["speed_up"] = speedUpJson(*inspection.speedUp);
  if (!inspection.whyNoSpeedUp.empty()) kernel["prediction"]["no_speed_up"] = inspection.whyNoSpeedUp;
}

} // namespace tilescope::report
