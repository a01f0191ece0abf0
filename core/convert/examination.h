#pragma once

#include "core/convert/conversion.h"
#include "core/frontend/frontend.h"

namespace tilescope {

namespace sim {
struct LazyLaunch;
}
namespace advisor {
struct Finding;
struct Observation;
} // namespace advisor

/// With the hints of the launch site that has this block. `file` may be null.
sim::LaunchRequest requestFor(const frontend::SourceKernel& source, const sim::LaunchFile* file, const Dim3& block);

/// What simulation says of a source kernel at one block shape: its launch, its faults and its inspection. The launch
/// is found once, when it is first needed.
class Examination {
public:
  /// The source must have a kernel. It and the options must outlive this; `launchFile` may be null.
  Examination(const frontend::SourceKernel& source, const ConvertOptions& options, const sim::LaunchFile* launchFile,
              const Dim3& block, BlockOrigin origin);

  /// The one in which every thread is simulated. An inferred one stands in for a given one that is too large.
  const tl::expected<sim::Launch, sim::LaunchError>& launch(const std::stop_token& stop);
  /// Turns the faults that a check of that launch found into diagnostics.
  void judge(sim::CheckResult& check, const std::stop_token& stop);
  /// The same, by a run of its own. Nothing once they have been told.
  std::vector<Diagnostic> untoldFaults(const std::stop_token& stop);
  /// Adds the advice to `diagnostics`. `text` is the source's, and `program` is null for a refused kernel.
  std::shared_ptr<const advisor::Inspection> inspect(std::string_view text, const tile::Program* program,
                                                     std::vector<Diagnostic>& diagnostics, const std::stop_token& stop);
  /// W404 without an inspection. A kernel that is clearly no slower costs only a quick sample.
  std::vector<Diagnostic> warnIfSlower(const tile::Program& program, const std::stop_token& stop);

private:
  struct Larger {
    sim::LaunchRequest request;
    bool isForTiming = false;
  };

  /// The one that was asked for or inferred. Null if there is none.
  std::shared_ptr<const sim::LazyLaunch> ownLaunch(const std::stop_token& stop);
  /// Where times are modelled at other sizes: those of the file for timing, or else some that fill the GPU.
  std::optional<Larger> largerRequest(const std::stop_token& stop) const;
  /// `launch` is the one that had the faults, or null if none was found.
  std::vector<Diagnostic> judged(const std::vector<sim::Fault>& faults, const sim::Launch* launch,
                                 const std::stop_token& stop);

  const frontend::SourceKernel& source_;
  const ConvertOptions& options_;
  bool isBlockGuessed_;
  const sim::LaunchFile* forTiming_; ///< May be null.
  sim::LaunchRequest asked_;
  sim::LaunchRequest simulated_;
  std::shared_ptr<const std::vector<advisor::Finding>> findings_;
  std::shared_ptr<const sim::LazyLaunch> large_;       ///< The launch that was asked for, if another is simulated.
  std::shared_ptr<const advisor::Observation> glance_; ///< A quick sample of a launch that was given in full.
  std::optional<tl::expected<sim::Launch, sim::LaunchError>> launch_;
  bool hasToldFaults_ = false;
  bool endsAtFault_ = false;
};

} // namespace tilescope
