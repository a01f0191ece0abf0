#pragma once

#include "core/sim/compare/check.h"
#include "core/sim/simt/simt_simulator.h"
#include "core/sim/tile/tile_simulator.h"

namespace tilescope::sim {

/// A launch, and what the source made of it.
struct SourceRun {
  Launch before;
  Launch after;
  ThreadOptions options; ///< With which it can be run again.
  ThreadRun run;
  std::optional<ThreadRun> withAbsentLanes; ///< An earlier run, whose shuffles read absent lanes and got no zeros.
};

/// Much code relies on the zero that a GPU reads from an absent lane, and conversions keep it. So a run that is spoilt
/// only by such a read is repeated with zeros.
SourceRun runSource(const simt::Kernel& kernel, const Launch& launch, const ThreadOptions& options);

struct Judgement {
  CheckResult result;
  AuditedRun tiles;
};

struct JudgeOptions {
  AuditOptions tiles;
  /// A generated launch matters only if it shows a difference, and that difference must be certain.
  bool isMadeUp = false;
  std::string remark; ///< On its contents, to follow its sizes in the detail.
};

/// Runs the program on the source's launch, and compares the two.
Judgement judge(const simt::Kernel& kernel, const tile::Program& program, const SourceRun& source,
                const JudgeOptions& options = {});

} // namespace tilescope::sim
