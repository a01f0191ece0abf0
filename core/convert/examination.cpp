#include "core/convert/examination.h"

#include "core/advisor/bugs/find_bugs.h"
#include "core/advisor/bugs/scaled_launch.h"
#include "core/advisor/inspect.h"
#include "core/advisor/model.h"
#include "core/advisor/profile/enlarge.h"
#include "core/advisor/profile/given_sizes.h"
#include "core/advisor/profile/profiler.h"
#include "core/advisor/semantics/endless_loops.h"
#include "core/sim/simt/simt_simulator.h"

#include <algorithm>
#include <utility>

namespace tilescope {
namespace {

/// As many as inference gives a trial.
constexpr int64_t faultySteps = 30'000'000;
/// A speed-up from a quick sample, above which a thorough one would not find a loss.
constexpr double clearlyNoLoss = 0.95;

const Gpu& gpuOf(const ConvertOptions& options) {
  const Gpu* named = gpuNamed(options.gpu);
  return named != nullptr ? *named : gpuFor(options.architecture);
}

/// The kernel's launch in the file for timing, unless `own` is the project's, or is for another block.
const sim::LaunchFile* launchForTiming(const frontend::SourceKernel& source, const ConvertOptions& options,
                                       const sim::LaunchFile* own, const Dim3& block) {
  const auto isOwn = [&](const sim::LaunchFile& launch) { return &launch == own; };
  const bool isOfOptions = options.launch && std::ranges::any_of(sim::launchesIn(*options.launch), isOwn);
  if (!options.largeLaunch || (own != nullptr && !isOfOptions)) return nullptr;
  const std::string name = KernelResult{source.name, source.instantiation}.fullName();
  const sim::LaunchFile* launch = sim::launchOfKernel(*options.largeLaunch, name);
  return launch != nullptr && launch->block.value_or(block) == block ? launch : nullptr;
}

} // namespace

sim::LaunchRequest requestFor(const frontend::SourceKernel& source, const sim::LaunchFile* file, const Dim3& block) {
  sim::LaunchRequest request{.block = block};
  if (file) request.file = *file;
  const auto& sites = source.launchSites;
  auto site = std::ranges::find(sites, std::optional(block), &frontend::LaunchSite::block);
  if (site == sites.end()) site = std::ranges::find(sites, std::optional<Dim3>(), &frontend::LaunchSite::block);
  if (site != sites.end()) request.hints = {site->arguments, site->equalsBlockDimension, site->sharedBytes};
  for (const frontend::LaunchSite& each : sites)
    if (each.launch.terms && each.block.value_or(block) == block) request.hints.launches.push_back(each.launch);
  return source.kernel ? advisor::withHostGrid(*source.kernel, std::move(request)) : request;
}

Examination::Examination(const frontend::SourceKernel& source, const ConvertOptions& options,
                         const sim::LaunchFile* launchFile, const Dim3& block, BlockOrigin origin)
    : source_(source), options_(options), isBlockGuessed_(origin > BlockOrigin::LaunchSite),
      forTiming_(launchForTiming(source, options, launchFile, block)), asked_(requestFor(source, launchFile, block)),
      simulated_(asked_), findings_(std::make_shared<std::vector<advisor::Finding>>()) {}

const tl::expected<sim::Launch, sim::LaunchError>& Examination::launch(const std::stop_token& stop) {
  if (launch_) return *launch_;
  const simt::Kernel& kernel = *source_.kernel;
  // Whoever keeps the buffers wants those of the launch that was given.
  auto given = options_.keepBuffers ? std::nullopt : sim::lazyLaunchOf(kernel, asked_);
  const int64_t steps = options_.inspect ? advisor::patientSteps : sim::defaultMaxSteps;
  const auto completed =
      given || options_.keepBuffers ? std::nullopt : advisor::completeLargeSizes(kernel, asked_, stop, steps);
  if (completed) given = sim::lazyLaunchOf(kernel, *completed);
  if (given)
    glance_ = std::make_shared<advisor::Observation>(advisor::observe(kernel, *given, stop, advisor::quickSteps));
  if (given && (completed || advisor::isTooLarge(*glance_, steps))) {
    large_ = std::make_shared<sim::LazyLaunch>(*given);
    if (auto scaled = advisor::scaledDown(kernel, asked_, stop)) {
      simulated_.file = std::move(scaled->file);
      scaled->launch.caveat =
          "the sizes in the launch file are too large to simulate in full, so they were scaled down";
      return *(launch_ = std::move(scaled->launch));
    }
    simulated_.file = {};
    simulated_.hints.arguments.clear();
    for (const sim::Argument& argument : given->launch.arguments)
      simulated_.hints.arguments.emplace_back(argument.bits);
  }
  launch_ = sim::inferLaunch(kernel, simulated_, stop);
  if (large_) {
    std::string& remark = *launch_ ? (*launch_)->caveat : launch_->error().message;
    remark = "the sizes in the launch file are too large to simulate in full, so smaller ones were inferred" +
             (remark.empty() ? "" : "; " + remark);
  }
  return *launch_;
}

std::vector<Diagnostic> Examination::judged(const std::vector<sim::Fault>& faults, const sim::Launch* launch,
                                            const std::stop_token& stop) {
  hasToldFaults_ = true;
  advisor::Suspect suspect{.kernel = *source_.kernel,
                           .withCopyMarks = source_.withMarks ? &*source_.withMarks : nullptr,
                           .request = asked_,
                           .isBlockGuessed = isBlockGuessed_,
                           .launchBound = source_.launchBound,
                           .stop = stop};
  for (const frontend::LaunchSite& site : source_.launchSites)
    if (site.isReached && site.isResolved) suspect.sites.push_back({site.range, site.launch, site.keepsSharedLimit});
  std::optional<advisor::Simulated> simulated;
  if (launch != nullptr) simulated.emplace(advisor::Simulated{simulated_, *launch, faults, large_ != nullptr});
  findings_ =
      std::make_shared<std::vector<advisor::Finding>>(advisor::findBugs(suspect, simulated ? &*simulated : nullptr));
  std::vector<Diagnostic> found;
  for (const advisor::Finding& finding : *findings_) found.push_back(finding.diagnostic);
  return found;
}

void Examination::judge(sim::CheckResult& check, const std::stop_token& stop) {
  for (const sim::Fault& fault : check.faults) std::erase(check.diagnostics, fault.diagnostic);
  std::vector<Diagnostic> diagnostics = judged(std::exchange(check.faults, {}), &*launch(stop), stop);
  addOnce(diagnostics, check.diagnostics);
  check.diagnostics = std::move(diagnostics);
}

std::vector<Diagnostic> Examination::untoldFaults(const std::stop_token& stop) {
  if (hasToldFaults_) return {};
  const auto& found = launch(stop);
  if (!found && found.error().kind == sim::LaunchError::Kind::BadFile)
    return {{"E104", source_.nameRange, found.error().message, "Fix the launch file."}};
  if (!found && !found.error().faulty) return judged({}, nullptr, stop);
  const sim::Launch& before = found ? *found : *found.error().faulty;
  sim::Launch after = before;
  const sim::ThreadRun run =
      sim::runThreads(*source_.kernel, after, {.maxSteps = found ? sim::defaultMaxSteps : faultySteps, .stop = stop});
  endsAtFault_ = run.outcome == sim::ThreadRun::Outcome::OutOfBounds;
  std::vector<Diagnostic> diagnostics = judged(run.faults, &before, stop);
  if (run.outcome == sim::ThreadRun::Outcome::TooLong &&
      advisor::isInEndlessLoop(*source_.kernel, run.diagnostics.back().range))
    diagnostics.push_back(run.diagnostics.back());
  return diagnostics;
}

std::shared_ptr<const sim::LazyLaunch> Examination::ownLaunch(const std::stop_token& stop) {
  const auto& found = launch(stop);
  if (large_ || (!found && !endsAtFault_)) return large_;
  return std::make_shared<sim::LazyLaunch>(sim::LazyLaunch{found ? *found : *found.error().faulty});
}

std::optional<Examination::Larger> Examination::largerRequest(const std::stop_token& stop) const {
  const simt::Kernel& kernel = *source_.kernel;
  if (forTiming_ != nullptr) {
    sim::LaunchRequest request = requestFor(source_, forTiming_, asked_.block);
    request = advisor::completeLargeSizes(kernel, request, stop).value_or(request);
    if (sim::lazyLaunchOf(kernel, request)) return Larger{std::move(request), true};
  }
  auto requests = advisor::enlargedRequests(kernel, asked_, 1, stop, advisor::quickSteps);
  return requests.empty() ? std::nullopt : std::optional(Larger{std::move(requests.front())});
}

std::vector<Diagnostic> Examination::warnIfSlower(const tile::Program& program, const std::stop_token& stop) {
  const auto own = ownLaunch(stop);
  if (!own) return {};
  const simt::Kernel& kernel = *source_.kernel;
  const auto larger = largerRequest(stop);
  const auto enlarged = larger ? sim::lazyLaunchOf(kernel, larger->request) : std::nullopt;
  const sim::LazyLaunch& modelled = enlarged ? *enlarged : *own;
  const auto speedUpBy = [&](const advisor::Observation& seen) {
    return advisor::predictSpeedUp(kernel, seen.profile, program, modelled, gpuOf(options_), stop);
  };
  const advisor::Observation seen =
      glance_ && !enlarged ? *glance_ : advisor::observe(kernel, modelled, stop, advisor::quickSteps);
  auto speedUp = speedUpBy(seen);
  if (speedUp && !seen.isThorough && !speedUp->isTooSmall && speedUp->ratio() < clearlyNoLoss)
    speedUp = speedUpBy(advisor::observe(kernel, modelled, stop));
  return speedUp ? advisor::adviseOnSpeedUp(*speedUp, source_.nameRange) : std::vector<Diagnostic>{};
}

std::shared_ptr<const advisor::Inspection> Examination::inspect(std::string_view text, const tile::Program* program,
                                                                std::vector<Diagnostic>& diagnostics,
                                                                const std::stop_token& stop) {
  addOnce(diagnostics, untoldFaults(stop));
  auto inspection = std::make_shared<advisor::Inspection>(advisor::Inspection{
      .kernel = *source_.kernel, .gpu = gpuOf(options_), .request = asked_, .launch = ownLaunch(stop)});
  for (const advisor::Finding& finding : *findings_)
    if (auto fixes = advisor::proposeFixes(finding, text); !fixes.empty())
      inspection->proposedFixes.push_back({finding.diagnostic, std::move(fixes)});
  if (!inspection->launch) inspection->whyNoProfile = launch(stop).error().message;
  addOnce(diagnostics,
          advisor::complete(*inspection, {{text, source_.sharedShapes}, source_.nameRange, isBlockGuessed_}, stop));
  if (!inspection->profile) return inspection;

  const auto larger = largerRequest(stop);
  if (auto launch = larger ? sim::lazyLaunchOf(*source_.kernel, larger->request) : std::nullopt) {
    using Sizes = advisor::Model::Sizes;
    const advisor::Observation seen = advisor::observe(*source_.kernel, *launch, stop);
    inspection->model = advisor::modelOf(*inspection, larger->isForTiming ? Sizes::Large : Sizes::Enlarged,
                                         larger->request, std::make_shared<sim::LazyLaunch>(std::move(*launch)), seen);
  }
  if (program != nullptr) advisor::modelConversion(*inspection, *program, stop);
  if (inspection->speedUp) addOnce(diagnostics, advisor::adviseOnSpeedUp(*inspection->speedUp, source_.nameRange));
  return inspection;
}

} // namespace tilescope
