#include "core/report/text.h"

#include "core/report/text_lines.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::report {
namespace {

std::string patternName(const patterns::Match& match) {
  return match.isNone() ? match.archetype : match.archetype + " / " + match.variant;
}

void addMatch(std::string& text, std::string_view role, const patterns::Match& match) {
  if (match.isNone()) return addLine(text, "  {}: none", role);
  addLine(text, "  {}: {}, confidence {:.2f}", role, patternName(match), match.confidence);
  for (const patterns::Evidence& item : match.evidence)
    addLine(text, "    {:+.2f}  line {:<4} {}", item.weight, item.range.line, item.text);
}

void addTiles(std::string& text, const ShapeResult& shape) {
  const tile::Tiling& tiling = shape.tiling;
  if (tiling.candidates.empty()) return;
  addLine(text, "  tiles for block {} (modelled):", formatShape(shape.block));
  for (const tile::Candidate& each : tiling.candidates) {
    const std::string name = tile::formatConfiguration(each.configuration);
    addLine(text, "    {:<8} {}: cost {:.2f}; {}", each.configuration == tiling.chosen ? "chosen" : "",
            name.empty() ? "default" : name, each.cost, fmt::join(each.reasons, "; "));
  }
}

std::string errorCell(const std::vector<Diagnostic>& diagnostics) {
  const Diagnostic* error = firstError(diagnostics);
  if (!error) return "";
  return error->range.file == 0 && error->range.line > 0 ? fmt::format("{} at line {}", error->code, error->range.line)
                                                         : error->code;
}

std::string_view stopAfter(const Diagnostic& diagnostic) {
  return diagnostic.workaround.empty() ? "" : diagnostic.message.ends_with('?') ? " " : ". ";
}

} // namespace

std::string tableOf(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (size_t column = 0; column < row.size(); ++column) line += fmt::format("{:<{}}  ", row[column], widths[column]);
    addLine(text, "{}", line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return text;
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

std::string diagnosticLines(const Conversion& file) {
  std::string text;
  for (const Diagnostic& diagnostic : file.allDiagnostics())
    addLine(text, "{}:{}:{}: {} {}: {}{}{}", file.pathOf(diagnostic.range), std::max(diagnostic.range.line, 1),
            std::max(diagnostic.range.column, 1), severityName(diagnostic.severity()), diagnostic.code,
            diagnostic.message, stopAfter(diagnostic), diagnostic.workaround);
  return text;
}

std::string verdictLines(const Conversion& file) {
  std::string text;
  for (const KernelResult& kernel : file.kernels) {
    if (!kernel.isConverted() && kernel.verdict != sim::Verdict::Differs)
      addLine(text, "{}: refused ({})", kernel.fullName(), errorCell(kernel.diagnostics));
    else
      addLine(text, "{}: {} ({}; block {}): {}", kernel.fullName(), sim::verdictName(kernel.verdict), kernel.outcome(),
              describeBlocks(kernel.blocks), kernel.verdictDetail);
  }
  return text;
}

std::string analysisText(const Conversion& file) {
  std::string text;
  for (const KernelResult& kernel : file.kernels) {
    addLine(text, "{}:{}: {}", file.pathOf(kernel.nameRange), kernel.nameRange.line, kernel.fullName());
    addLine(text, "  form: {}", kernel.outcome());
    if (!kernel.blocks.shapes.empty()) addLine(text, "  block: {}", describeBlocks(kernel.blocks));
    addLine(text, "  check: {}: {}", sim::verdictName(kernel.verdict), kernel.verdictDetail);
    if (kernel.pattern) {
      addMatch(text, "pattern", kernel.pattern->best);
      for (const patterns::Match& match : kernel.pattern->runnersUp) addMatch(text, "runner-up", match);
    }
    if (kernel.inspection) text += inspectionText(*kernel.inspection);
    for (const ShapeResult& shape : kernel.shapes) {
      addTiles(text, shape);
      if (!shape.passes.empty()) addLine(text, "  passes for block {}:", formatShape(shape.block));
      for (const PassRecord& pass : shape.passes)
        addLine(text, "    {:<8} {}{}{}", pass.applied ? "applied" : "skipped", pass.name,
                pass.reason.empty() ? "" : ": ", pass.reason);
    }
    text += "\n";
  }
  return text;
}

std::string closingTable(const std::vector<Conversion>& files) {
  std::vector<std::vector<std::string>> rows{{"file", "kernel", "pattern", "form", "block", "check", "error"}};
  int converted = 0;
  int matching = 0;
  int refused = 0;
  for (const Conversion& file : files) {
    if (firstError(file.diagnostics))
      rows.push_back({file.files.front(), "-", "-", "-", "-", "-", errorCell(file.diagnostics)});
    for (const KernelResult& kernel : file.kernels) {
      ++(kernel.isConverted() ? converted : refused);
      matching += kernel.verdict == sim::Verdict::Matches;
      rows.push_back({file.files.front(), kernel.fullName(), kernel.pattern ? kernel.pattern->best.archetype : "-",
                      std::string(kernel.outcome()), kernel.isConverted() ? describeBlocks(kernel.blocks) : "-",
                      std::string(sim::verdictName(kernel.verdict)), errorCell(kernel.diagnostics)});
    }
  }
  return tableOf(rows) + fmt::format("files: {}; kernels converted: {} (matching: {}, not checked: {}); refused: {}\n",
                                     files.size(), converted, matching, converted - matching, refused);
}

} // namespace tilescope::report
