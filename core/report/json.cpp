#include "core/report/json.h"

#include "core/report/json_inspection.h"

namespace tilescope::report {
namespace {

Json diagnosticsJson(const Conversion& file, const std::vector<Diagnostic>& diagnostics) {
  return listOf(diagnostics, [&](const Diagnostic& diagnostic) {
    Json json{{"code", diagnostic.code},
              {"severity", severityName(diagnostic.severity())},
              {"line", diagnostic.range.line},
              {"column", diagnostic.range.column},
              {"message", diagnostic.message}};
    if (!diagnostic.workaround.empty()) json["way_round"] = diagnostic.workaround;
    if (diagnostic.range.file != 0) json["file"] = file.pathOf(diagnostic.range);
    return json;
  });
}

Json matchJson(const patterns::Match& match) {
  const auto describe = [](const patterns::Evidence& item) {
    return Json{{"id", item.id}, {"weight", item.weight}, {"line", item.range.line}, {"text", item.text}};
  };
  return {{"archetype", match.archetype},
          {"variant", match.variant},
          {"confidence", match.confidence},
          {"evidence", listOf(match.evidence, describe)}};
}

Json conversionJson(const KernelResult& kernel, bool withTileIr) {
  const auto describePass = [](const PassRecord& pass) {
    return Json{{"name", pass.name}, {"applied", pass.applied}, {"reason", pass.reason}};
  };
  const auto describeCandidate = [](const tile::Candidate& each) {
    return Json{{"tile", tile::formatConfiguration(each.configuration)},
                {"cost", each.cost},
                {"occupancy", each.occupancy},
                {"reasons", each.reasons}};
  };
  const auto describeShape = [&](const ShapeResult& shape) {
    Json json{{"block", shape.block},
              {"form", formName(shape.form)},
              {"check", sim::verdictName(shape.check.verdict)},
              {"passes", listOf(shape.passes, describePass)}};
    json["launches"] = shape.check.launches;
    json["lines_not_run"] = shape.check.linesNotRun;
    json["rejected_launches"] = shape.check.rejections;
    json["tile"] = tile::formatConfiguration(shape.tiling.chosen);
    json["tile_candidates"] = listOf(shape.tiling.candidates, describeCandidate);
    if (withTileIr) json["tile_ir"] = shape.tileIr;
    return json;
  };
  Json json{{"form", kernel.outcome()},
            {"check", sim::verdictName(kernel.verdict)},
            {"check_detail", kernel.verdictDetail},
            {"blocks", listOf(kernel.shapes, describeShape)}};
  if (!kernel.blocks.shapes.empty()) json["block_origin"] = describeOrigin(kernel.blocks.origin);
  return json;
}

} // namespace

std::string analysisJson(const std::vector<Conversion>& files, bool withSimtIr, bool withTileIr) {
  const auto describeFile = [&](const Conversion& file) {
    const auto describeKernel = [&](const KernelResult& kernel) {
      const patterns::Recognition pattern = kernel.pattern.value_or(patterns::Recognition{});
      Json json{{"name", kernel.name},
                {"line", kernel.nameRange.line},
                {"conversion", conversionJson(kernel, withTileIr)},
                {"pattern", matchJson(pattern.best)},
                {"diagnostics", diagnosticsJson(file, kernel.diagnostics)}};
      json["pattern"]["runners_up"] = listOf(pattern.runnersUp, matchJson);
      if (!kernel.instantiation.empty()) json["instantiation"] = kernel.instantiation;
      if (kernel.inspection) addInspection(json, *kernel.inspection);
      if (withSimtIr) json["ir"] = kernel.ir;
      return json;
    };
    return Json{{"path", file.files.front()},
                {"platform", platformName(file.platform)},
                {"diagnostics", diagnosticsJson(file, file.diagnostics)},
                {"kernels", listOf(file.kernels, describeKernel)}};
  };
  const Json json{{"format", 1}, {"files", listOf(files, describeFile)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace tilescope::report
