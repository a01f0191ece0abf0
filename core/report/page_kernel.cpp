#include "core/advisor/inspection.h"
#include "core/graph/dot.h"
#include "core/report/markup.h"
#include "core/report/page.h"
#include "core/report/pictures.h"

#include <algorithm>
#include <cmath>

namespace tilescope::report {
namespace {

using namespace advisor;

constexpr size_t mostRunnersUp = 3;
constexpr size_t mostBriefDiagnostics = 6;

/// Where a row points: `line` is set if that is in the listing's file.
Data placeData(const Conversion& file, const SourceRange& range) {
  return record(
      {{"text", placeOf(file, range)}, {"line", range.file == 0 && range.line > 0 ? std::to_string(range.line) : ""}});
}

std::string percent(double fraction) { return fmt::format("{:.0f}%", 100 * fraction); }

Data patternOf(const Conversion& file, const KernelResult& kernel) {
  if (!kernel.pattern || kernel.pattern->best.isNone()) return {false};
  const patterns::Recognition& found = *kernel.pattern;
  std::vector<std::string> others;
  for (const patterns::Match& match : found.runnersUp)
    if (others.size() < mostRunnersUp && match.confidence > 0)
      others.push_back(fmt::format("{} {:.2f}", match.archetype, match.confidence));
  const auto describe = [&](const patterns::Evidence& item) {
    return record({{"weight", fmt::format("{:+.2f}", item.weight)},
                   {"share", percent(std::min(std::abs(item.weight), 1.0))},
                   {"tone", item.weight < 0 ? "bad" : "good"},
                   {"place", placeData(file, item.range)},
                   {"says", item.text}});
  };
  return record({{"confidence", fmt::format("{:.2f}", found.best.confidence)},
                 {"others", fmt::format("{}", fmt::join(others, ", "))},
                 {"evidence", rowsOf(found.best.evidence, describe)}});
}

using Facts = std::vector<std::pair<std::string, std::string>>;

void addInspection(Facts& facts, const Inspection& inspection) {
  facts.emplace_back("Parallelism", inspection.semantics.parallelism + ". " + inspection.semantics.parallelismText);
  for (const Reduction& each : inspection.semantics.reductions)
    facts.emplace_back("Reduction",
                       fmt::format("{} is reduced with {} across the {}", each.name, each.operation, each.across));
  if (const auto& profile = inspection.profile)
    facts.emplace_back("Work", fmt::format("{:.0f} FLOPs and {} of device memory traffic, or {:.3g} FLOP per byte; {}",
                                           profile->work.flops, formatBytes(profile->work.bytes),
                                           profile->work.flopsPerByte(), profile->method));
  else
    facts.emplace_back("Memory", "not counted: " + inspection.whyNoProfile);
  const Resources& resources = inspection.resources;
  facts.emplace_back(
      "Occupancy",
      fmt::format("{} on the {}, limited by {}, with about {} registers and {} of shared memory; modelled",
                  percent(resources.occupancy.fraction), inspection.gpu.name, resources.occupancy.limitedBy,
                  resources.registers, formatBytes(static_cast<double>(resources.sharedBytes))));
  if (const auto& time = inspection.prediction)
    facts.emplace_back("Time of the original", fmt::format("{} on the {}, limited by {}; modelled",
                                                           formatSeconds(time->seconds), time->gpu, time->limitedBy));
  if (const auto& speedUp = inspection.speedUp) {
    facts.emplace_back("The conversion",
                       fmt::format("{}; modelled{}", speedUp->summary(),
                                   speedUp->isEnlarged ? " at sizes that fill the GPU: " + speedUp->launch : ""));
    if (speedUp->isTooSmall)
      facts.emplace_back("Advice",
                         "The launch is too small to tell which is faster. Give real sizes in a launch file.");
    if (speedUp->isLoss()) facts.emplace_back("Advice", "Keep this kernel in CUDA: " + speedUp->reason() + ".");
  }
  if (!inspection.whyNoSpeedUp.empty())
    facts.emplace_back("The conversion", "not modelled: " + inspection.whyNoSpeedUp);
}

Data factsOf(const KernelResult& kernel, const triage::Instantiation& row, const std::string& gpu) {
  Facts facts{{"Check", row.check + (kernel.verdictDetail.empty() ? "" : ": ") + kernel.verdictDetail}};
  if (!gpu.empty()) facts.emplace_back("On the GPU", gpu);
  if (!kernel.blocks.shapes.empty()) facts.emplace_back("Block", describeBlocks(kernel.blocks));
  if (kernel.isConverted())
    for (const ShapeResult& shape : kernel.shapes)
      if (const std::string tile = tile::formatConfiguration(shape.tiling.chosen); !tile.empty())
        facts.emplace_back("Tile", kernel.shapes.size() > 1 ? tile + " for block " + formatShape(shape.block) : tile);
  if (kernel.inspection) addInspection(facts, *kernel.inspection);
  return rowsOf(facts, [](const auto& fact) { return record({{"term", fact.first}, {"says", fact.second}}); });
}

Data memoryOf(const Conversion& file, const KernelResult& kernel) {
  if (!kernel.inspection || !kernel.inspection->profile || kernel.inspection->profile->accesses.empty()) return {false};
  const Profile& profile = *kernel.inspection->profile;
  const auto describe = [&](const AccessProfile& access) {
    const Counters& counters = access.counters;
    return record({{"place", placeData(file, access.range)},
                   {"access", accessName(access)},
                   {"requests", counters.requests},
                   {"transactions", fmt::format("{} {}", counters.transactions, heatmap::transactionsName(access))},
                   {"ideal", counters.idealTransactions},
                   {"efficiency", counters.requests > 0 ? percent(counters.efficiency()) : ""},
                   {"tone", counters.efficiency() < 0.5 ? "bad" : "good"}});
  };
  return record({{"launch", profile.launch},
                 {"origin", kernel.inspection->launchOrigin},
                 {"method", profile.method},
                 {"isCut", Data(!profile.isComplete)},
                 {"coalescing", percent(profile.totals.coalescing)},
                 {"conflicts", profile.totals.bankConflicts},
                 {"accesses", rowsOf(profile.accesses, describe)}});
}

Data passesOf(const KernelResult& kernel) {
  if (kernel.shapes.empty()) return {false};
  return rowsOf(kernel.shapes.front().passes, [](const PassRecord& pass) {
    return record({{"pass", pass.name}, {"result", pass.applied ? "applied" : "skipped"}, {"says", pass.reason}});
  });
}

std::vector<Diagnostic> gravestOf(const std::vector<Diagnostic>& diagnostics) {
  std::vector<Diagnostic> gravest;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Info})
    for (const Diagnostic& each : diagnostics)
      if (each.severity() == severity && gravest.size() < mostBriefDiagnostics) gravest.push_back(each);
  return gravest;
}

} // namespace

Data diagnosticsOf(const Conversion& file, const std::vector<Diagnostic>& diagnostics) {
  return rowsOf(diagnostics, [&](const Diagnostic& diagnostic) {
    return record({{"code", diagnostic.code},
                   {"severity", severityName(diagnostic.severity())},
                   {"place", placeData(file, diagnostic.range)},
                   {"says", diagnostic.message},
                   {"workaround", diagnostic.workaround}});
  });
}

void KernelPages::leaveOut(std::string sentence) {
  if (std::ranges::find(leftOut_, sentence) == leftOut_.end()) leftOut_.push_back(std::move(sentence));
}

Data KernelPages::graphs(const KernelResult& kernel) {
  const auto describeRole = [](graph::Role role) {
    return record({{"role", graph::roleName(role)}, {"colour", fmt::format("#{:06x}", graph::roleColour(role))}});
  };
  std::vector<Data> drawn;
  std::set<graph::Role> roles;
  for (const auto& [title, shown] : graphsOf(kernel)) {
    std::string markup;
    if (format_ != Format::Html) {
      markup = markdownCode(graph::toDot(shown), "dot");
    } else if (const auto layout = graph::layOut(shown, stop_)) {
      markup = graphSvg(shown, *layout, title);
    } else {
      leaveOut("Graphs are omitted. " + layout.error());
      continue;
    }
    for (const graph::Role role : graph::rolesIn(shown)) roles.insert(role);
    drawn.push_back(record({{"caption", title}, {"graphMarkup", markup}}));
  }
  Data all = rowsOf(drawn, std::identity());
  all.set("legend", rowsOf(roles, describeRole));
  return all;
}

Data KernelPages::heatmaps(const Conversion& file, const KernelResult& kernel) {
  const std::vector<const AccessProfile*> accesses = mappedAccesses(kernel);
  if (format_ != Format::Html) {
    if (!accesses.empty())
      leaveOut("Heatmaps are omitted, because a Markdown file cannot embed pictures. The HTML report includes them.");
    return {false};
  }
  return rowsOf(accesses, [&](const AccessProfile* access) {
    return record({{"place", placeData(file, access->range)},
                   {"access", accessName(*access)},
                   {"cost", heatmap::costSentence(*access)},
                   {"requestMarkup", heatmapSvg(heatmap::requestMap(*access))},
                   {"touchesMarkup", heatmapSvg(heatmap::touchMap(*access))}});
  });
}

Data KernelPages::describe(const Listings& listings, const triage::Instantiation& shown, const std::string& id) {
  const Conversion& file = *contents_.files[shown.file].conversion;
  const KernelResult& kernel = file.kernels[shown.place];
  const bool hasPictures = kernel.inspection && !isBrief_;
  if (kernel.range.file != 0) leaveOut("The source code of kernels that are defined in headers is omitted.");
  const std::vector<Diagnostic> diagnostics = isBrief_ ? gravestOf(kernel.diagnostics) : kernel.diagnostics;
  const size_t untold = kernel.diagnostics.size() - diagnostics.size();
  return record({{"id", id},
                 {"kernel", kernel.fullName()},
                 {"defined", placeOf(file, kernel.nameRange)},
                 {"patternName", shown.pattern},
                 {"form", shown.form},
                 {"formTone", toneOf(shown.form)},
                 {"check", shown.check},
                 {"checkTone", toneOf(shown.check)},
                 {"facts", factsOf(kernel, shown, verdictOnGpu(contents_, shown))},
                 {"sourceMarkup", listings.source(kernel, id)},
                 {"codeMarkup", listings.code(kernel, id)},
                 {"diagnostics", diagnosticsOf(file, diagnostics)},
                 {"untold", untold > 0 ? std::to_string(untold) : ""},
                 {"pattern", isBrief_ ? Data(false) : patternOf(file, kernel)},
                 {"memory", isBrief_ ? Data(false) : memoryOf(file, kernel)},
                 {"heatmaps", hasPictures ? heatmaps(file, kernel) : Data(false)},
                 {"graphs", hasPictures ? graphs(kernel) : Data(false)},
                 {"passes", isBrief_ ? Data(false) : passesOf(kernel)}});
}

} // namespace tilescope::report
