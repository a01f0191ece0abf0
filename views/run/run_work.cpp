#include "views/run/run_work.h"

#include "core/run/client/doctor.h"

namespace tilescope::views {
namespace {

/// The conversion that runs is the one that the window shows, so it keeps the tiles of the document's launch file.
ConvertOptions withLaunch(ConvertOptions options, const std::string& source, std::optional<sim::LaunchFile> launch) {
  auto tuned = options.launch.value_or(sim::LaunchFile()).tuned;
  if (!options.launch && source.starts_with('/'))
    tuned = sim::readLaunchFile(sim::launchPathBeside(source)).value_or(sim::LaunchFile()).tuned;
  if (launch) options.launch = std::move(launch);
  options.isLaunchFound = !options.launch; // One that only holds tiles leaves the sizes to the project file.
  if (!options.launch && !tuned.empty()) options.launch.emplace();
  if (options.launch) options.launch->tuned = std::move(tuned);
  return options;
}

} // namespace

RunWorker::Work kernelWork(const SourceText& source, const ConvertOptions& options,
                           const std::optional<sim::LaunchFile>& launch, const run::PrepareOptions& wanted,
                           const run::Target& target) {
  return [=](const run::Listener& listen, const std::stop_token& stop) {
    Converter converter;
    run::Prepared prepared = run::prepare(converter, source, withLaunch(options, source.path, launch), wanted, 0, stop);
    if (const Diagnostic* error = firstError(prepared.conversion.diagnostics))
      return run::Results{.error = error->message};
    run::Job job;
    run::addToJob(job, std::move(prepared));
    return run::execute(job, target, listen, stop);
  };
}

RunWorker::Work nativeWork(const run::Target& target) {
  return [target](const run::Listener& listen, const std::stop_token& stop) {
    auto benchmark = run::nativeBenchmark();
    if (!benchmark) return run::Results{.error = benchmark.error()};
    return run::execute({.nativeBenchmark = std::move(*benchmark)}, target, listen, stop);
  };
}

RunWorker::Work setUpWork(const run::Target& target) {
  return [target](const run::Listener&, const std::stop_token& stop) {
    return run::Results{.machine = run::examine(target, {}, stop).machine};
  };
}

} // namespace tilescope::views
