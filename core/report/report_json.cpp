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

} // namespace

std::string reportJson(const Contents& contents, const std::stop_token& stop) {
  const std::string folder = commonFolder(sourcePathsOf(contents));
  const auto pathOf = [&](const ReportedFile& file) {
    const std::string& path = file.conversion->files.front();
    return contents.hidesFolder ? shortPath(path, folder) : path;
  };
  const auto describe = [&](const MigrationRow& row) {
    return Json{{"file", pathOf(contents.files[row.file])},
                {"kernel", row.kernel ? row.kernel->fullName() : ""},
                {"pattern", row.pattern},
                {"form", row.form},
                {"check", row.check},
                {"speed", row.speed},
                {"gpu", row.gpu},
                {"blocker", row.blocker}};
  };
  Json json{{"format", 1}, {"migration", listOf(migrationOf(contents), describe)}, {"files", Json::array()}};
  for (const ReportedFile& file : contents.files)
    if (!stop.stop_requested()) json["files"].push_back(fileJson(file, pathOf(file)));
  if (contents.run) {
    json["run"] = Json::parse(run::encode(withShortPaths(*contents.run)));
    json["run"]["machine"]["host"] = ""; // Scripts may look the key up.
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace tilescope::report
