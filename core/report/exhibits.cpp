#include "core/report/exhibits.h"

#include "core/advisor/inspection.h"
#include "core/base/short_paths.h"
#include "core/graph/collapse.h"
#include "core/graph/ir_graph.h"
#include "core/report/privacy.h"
#include "core/run/protocol/summary.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::report {
namespace {

constexpr size_t mostMappedAccesses = 4;

} // namespace

triage::Triage triageOf(const Contents& contents) {
  std::vector<std::vector<triage::Kernel>> files;
  files.reserve(contents.files.size());
  for (const ReportedFile& file : contents.files) files.push_back(triage::kernelsOf(*file.conversion));
  return triage::triageOf(files);
}

// Empty unless the run's kernels of that name and line can belong to no other file of the report.
std::string verdictOnGpu(const Contents& contents, const triage::Instantiation& instantiation) {
  if (!contents.run) return "";
  const size_t file = instantiation.file;
  const KernelResult& kernel = contents.files[file].conversion->kernels[instantiation.place];
  const std::vector<std::string> paths = sourcePathsOf(contents);
  const auto isExact = [&](const run::KernelRun& each) { return each.path == paths[file]; };
  const bool hasExact = std::ranges::any_of(contents.run->kernels, isExact);
  std::vector<std::string> verdicts;
  for (const run::KernelRun& ran : contents.run->kernels) {
    const bool hasName = ran.name == kernel.fullName() || ran.name.starts_with(kernel.fullName() + ", block ");
    if (!hasName || ran.line != kernel.nameRange.line) continue;
    if (hasExact ? !isExact(ran) : sourceMeantBy(ran.path, paths) != file) continue;
    const run::LaunchRun& launch = ran.launches.front();
    const auto gain = launch.conversions.empty() ? std::nullopt : run::speedUp(launch, launch.conversions[0].outcome);
    verdicts.push_back(std::string(run::statusName(run::verdictOf(ran))) +
                       (gain ? fmt::format(", {} times as fast", run::formatFigure(*gain)) : ""));
  }
  return fmt::format("{}", fmt::join(verdicts, "; "));
}

std::vector<TitledGraph> graphsOf(const KernelResult& kernel) {
  std::vector<TitledGraph> graphs;
  const auto add = [&](std::string title, const graph::Graph& whole) {
    if (!whole.nodes.empty())
      graphs.push_back({std::move(title), graph::collapse(whole, graph::collapseToFit(whole)).graph});
  };
  if (kernel.inspection) add("SIMT IR of the source", graph::simtGraph(kernel.inspection->kernel));
  if (kernel.isConverted() && !kernel.shapes.empty() && kernel.shapes.front().program) {
    add("Tile IR", graph::tileGraph(*kernel.shapes.front().program, kernel.name));
    add("Tile configuration", graph::configurationGraph(*kernel.shapes.front().program, kernel.name));
  }
  return graphs;
}

std::vector<const advisor::AccessProfile*> mappedAccesses(const KernelResult& kernel) {
  std::vector<const advisor::AccessProfile*> accesses;
  if (!kernel.inspection || !kernel.inspection->profile) return accesses;
  for (const advisor::AccessProfile& access : kernel.inspection->profile->accesses)
    if (access.sample) accesses.push_back(&access);
  std::ranges::sort(accesses, std::greater(), [](const advisor::AccessProfile* access) {
    const advisor::Counters& counters = access->counters;
    return std::tuple(counters.transactions - counters.idealTransactions, counters.transactions, -access->range.line);
  });
  accesses.resize(std::min(accesses.size(), mostMappedAccesses));
  std::ranges::sort(accesses);
  return accesses;
}

std::string accessName(const advisor::AccessProfile& access) {
  return fmt::format("{} {} {} {}", advisor::spaceName(access.space), advisor::kindName(access.kind),
                     access.kind == advisor::AccessKind::Load ? "from" : "to", access.array);
}

} // namespace tilescope::report
