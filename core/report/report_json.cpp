#include "core/report/report_json.h"

#include "core/base/short_paths.h"
#include "core/graph/dot.h"
#include "core/heatmap/heatmap.h"
#include "core/report/exhibits.h"
#include "core/report/json.h"
#include "core/report/json_inspection.h"
#include "core/report/listing.h"
#include "core/report/privacy.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/results.h"

namespace tilescope::report {
namespace {

Json heatmapJson(const advisor::AccessProfile* access) {
  const heatmap::Heatmap map = heatmap::requestMap(*access);
  const auto describe = [](const heatmap::Cell& cell) { return Json{cell.row, cell.column, cell.width, cell.value}; };
  return {{"line", access->range.line},
          {"access", accessName(*access)},
          {"request", {{"across", map.across}, {"unit", map.unit}, {"cells", listOf(map.cells, describe)}}},
          {"touches", {{"bin_bytes", access->touches.binBytes}, {"counts", access->touches.counts}}}};
}

Json fileJson(const ReportedFile& file, const std::string& path) {
  const Conversion& conversion = *file.conversion;
  Json json = Json::parse(analysisJson({conversion}, false, false)).at("files").at(0);
  for (size_t place = 0; place < conversion.kernels.size(); ++place) {
    const KernelResult& kernel = conversion.kernels[place];
    Json& added = json["kernels"][place];
    if (kernel.isConverted()) added["code_lines"] = {kernel.firstLine, kernel.lastLine};
    added["graphs"] = listOf(graphsOf(kernel), [](const TitledGraph& each) {
      return Json{{"title", each.title}, {"dot", graph::toDot(each.graph)}};
    });
    added["heatmaps"] = listOf(mappedAccesses(kernel), heatmapJson);
  }
  json["path"] = path;
  json["source"] = sourceTextOf(file);
  json["code"] = conversion.code;
  json["source_lines"] = conversion.sourceLines;
  return json;
}

/// A row for each instantiation, and for each file that could not be read.
Json migrationJson(const Contents& contents, const std::vector<std::string>& paths) {
  Json rows = Json::array();
  for (size_t number = 0; number < contents.files.size(); ++number) {
    const Conversion& file = *contents.files[number].conversion;
    const auto add = [&](const std::string& kernel, const triage::Instantiation& row, const std::string& gpu) {
      rows.push_back({{"file", paths[number]},
                      {"kernel", kernel},
                      {"pattern", row.pattern},
                      {"form", row.form},
                      {"check", row.check},
                      {"speed", row.speed},
                      {"gpu", gpu},
                      {"blocker", row.reason}});
    };
    if (const Diagnostic* error = firstError(file.diagnostics)) add("", {.reason = triage::describe(file, *error)}, "");
    for (size_t place = 0; place < file.kernels.size(); ++place) {
      triage::Instantiation row = triage::summarise(file, place, true);
      row.file = number;
      add(file.kernels[place].fullName(), row, verdictOnGpu(contents, row));
    }
  }
  return rows;
}

Json triageJson(const triage::Triage& triage, const std::vector<std::string>& paths) {
  constexpr std::array standings{"ready", "pending", "not checked", "error in the source", "refused"};
  constexpr std::array paces{"faster", "similar", "slower", "unknown"};
  const auto describeKernel = [&](const triage::Kernel& kernel) {
    Json blockers = Json::array();
    for (size_t place = 0; place < triage.blockers.size(); ++place)
      if (kernel.isHeldBackBy(triage.blockers[place].blocker)) blockers.push_back(place);
    return Json{{"file", paths[kernel.instantiations.front().file]},
                {"name", kernel.name},
                {"instantiations", kernel.instantiations.size()},
                {"status", standings.at(static_cast<size_t>(kernel.worst().standing))},
                {"speed", paces.at(static_cast<size_t>(kernel.pace()))},
                {"blockers", blockers}};
  };
  const auto describeBlocker = [](const triage::BlockerCount& each) {
    return Json{{"code", each.blocker.code}, {"cause", each.blocker.cause}, {"kernels", each.kernels}};
  };
  return {{"kernels", listOf(triage.kernels, describeKernel)}, {"blockers", listOf(triage.blockers, describeBlocker)}};
}

} // namespace

std::string reportJson(const Contents& contents, const triage::Triage& triage, const std::stop_token& stop) {
  std::vector<std::string> paths = sourcePathsOf(contents);
  const std::string folder = commonFolder(paths);
  if (contents.hidesFolder)
    for (std::string& path : paths) path = shortPath(path, folder);
  Json json{{"format", 1},
            {"migration", migrationJson(contents, paths)},
            {"triage", triageJson(triage, paths)},
            {"files", Json::array()}};
  for (size_t place = 0; place < paths.size() && !stop.stop_requested(); ++place)
    json["files"].push_back(fileJson(contents.files[place], paths[place]));
  if (contents.run) {
    json["run"] = Json::parse(run::encode(withShortPaths(*contents.run)));
    json["run"]["machine"]["host"] = ""; // Scripts may look the key up.
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace tilescope::report
