#pragma once

#include "core/graph/graph.h"
#include "core/report/report.h"

// What a report shows, whatever its format.

namespace tilescope::advisor {
struct AccessProfile;
}

namespace tilescope::report {

/// A kernel, or a file that could not be read.
struct MigrationRow {
  size_t file = 0;
  const KernelResult* kernel = nullptr;
  std::string pattern; ///< "reduction / tree_reduction"
  std::string form;
  std::string check;
  std::string gpu;     ///< "matches, 1.25 times as fast", if the run has this kernel.
  std::string blocker; ///< Its first error, or else why it was not checked, or else why it was not lifted.
  std::string speed;   ///< "1.8 times as fast", as modelled.
};

std::vector<MigrationRow> migrationOf(const Contents& contents);

/// "line 7", "ops.cuh, line 7", or nothing.
std::string placeOf(const Conversion& file, const SourceRange& range);

struct TitledGraph {
  std::string title;
  graph::Graph graph; ///< Collapsed to fit a page.
};

/// Of its first block shape.
std::vector<TitledGraph> graphsOf(const KernelResult& kernel);
/// The accesses that get heatmaps, in program order: the few that waste most, and then those that move most.
std::vector<const advisor::AccessProfile*> mappedAccesses(const KernelResult& kernel);
/// "shared load from tile"
std::string accessName(const advisor::AccessProfile& access);

} // namespace tilescope::report
