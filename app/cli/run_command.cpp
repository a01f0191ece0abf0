#include "app/cli/run_command.h"

#include "app/cli/outputs.h"
#include "app/files/files.h"
#include "core/base/short_paths.h"
#include "core/report/text.h"
#include "core/run/client/doctor.h"
#include "core/run/client/prepare.h"
#include "core/run/client/tuning.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/job_folder.h"
#include "core/run/protocol/summary.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <iostream>

namespace tilescope::cli {
namespace {

/// The launch file that a source runs with, which also keeps what tuning finds. It need not exist.
std::string launchPathOf(const Invocation& call, const std::string& source) {
  if (!call.launchPath.empty() || source == "-") return call.launchPath;
  const auto beside = [&](const std::string& suffix) {
    return std::filesystem::path(source).replace_extension("." + suffix + ".json").string();
  };
  std::error_code error;
  const bool hasOwn = !call.run.launchSuffix.empty() && std::filesystem::exists(beside(call.run.launchSuffix), error);
  return beside(hasOwn ? call.run.launchSuffix : "launch");
}

tl::expected<run::Prepared, std::string> prepareInput(Converter& converter, const Invocation& call, const Input& input,
                                                      const run::PrepareOptions& wanted, size_t number) {
  auto text = files::readText(input.path);
  if (!text) return tl::unexpected(fmt::format("cannot read {}: {}", input.path, text.error()));
  ConvertOptions options = call.options;
  std::error_code error;
  if (const std::string path = launchPathOf(call, input.path);
      !options.launch && std::filesystem::exists(path, error)) {
    auto launch = sim::readLaunchFile(path);
    if (!launch) return tl::unexpected(launch.error());
    options.launch = std::move(*launch);
    options.isLaunchFound = path == sim::launchPathBeside(input.path);
  }
  return run::prepare(converter, {std::move(*text), input.path == "-" ? "<stdin>" : input.path}, options, wanted,
                      number);
}

/// Prints what is wrong with a file as a whole. What is wrong with a kernel is in the results.
ExitStatus reportOn(const run::Prepared& prepared, bool isOneOfMany) {
  Conversion file{.files = prepared.conversion.files, .diagnostics = prepared.conversion.diagnostics};
  std::erase_if(file.diagnostics, [&](const Diagnostic& diagnostic) {
    return isOneOfMany && (diagnostic.code == "E101" || diagnostic.severity() != Severity::Error);
  });
  std::cerr << report::diagnosticLines(file);
  for (const std::string& remark : prepared.remarks)
    std::cerr << "tilescope: note: " << report::printable(remark) << "\n";
  return file.hasErrors() ? KernelFailed : Done;
}

ExitStatus fillJob(run::Job& job, output::Writer& writer, const Invocation& call, const std::vector<Input>& inputs,
                   const run::PrepareOptions& wanted) {
  std::vector<tl::expected<run::Prepared, std::string>> parts(inputs.size());
  startWorkers(call, inputs, [&](Converter& converter, size_t place) {
    printProgress(inputs, place);
    parts[place] = prepareInput(converter, call, inputs[place], wanted, place);
  }).clear();
  ExitStatus status = Done;
  for (auto& part : parts) {
    status = std::max(status, part ? reportOn(*part, inputs.size() > 1) : complain(part.error()));
    if (!part) continue;
    writer.protectAll(part->inputs);
    run::addToJob(job, std::move(*part));
  }
  return status;
}

/// Only for the sources of this call, whatever paths the results name.
ExitStatus keepWinners(const Invocation& call, const std::vector<Input>& inputs, const run::Results& results) {
  std::vector<std::string> sources;
  std::ranges::transform(inputs, std::back_inserter(sources), &Input::path);
  ExitStatus status = Done;
  for (const run::KernelRun& kernel : results.kernels) {
    const auto winner = run::winnerOf(kernel);
    if (!winner) {
      if (run::wasTuned(kernel))
        std::cerr << report::printable(kernel.name) << ": no tile was faster than the one in use\n";
      continue;
    }
    std::cerr << report::diagnosticLines(
        {.files = {kernel.path}, .diagnostics = {run::fasterTile(kernel, *winner, results.machine.card)}});
    const size_t source = sourceMeantBy(kernel.path, sources);
    // The file's tile is for the default form and precision.
    const bool isUsual = call.options.form == Form::Lifted && call.options.tf32 == tile::Tf32::Never;
    if (!call.run.tunes || !isUsual || source == sources.size()) continue;
    const std::string path = launchPathOf(call, sources[source]);
    if (const auto kept = run::keepWinner(output::Writer(call.force), path, kernel.name, *winner, results.machine.card))
      std::cerr << "tilescope: note: the tile was saved in " << report::printable(path) << "\n";
    else
      status = statusOf(kept);
  }
  return status;
}

ExitStatus conclude(const Invocation& call, const output::Writer& writer, const std::vector<Input>& inputs,
                    const run::Results& results) {
  ExitStatus status = run::hasPassed(results) ? Done : KernelFailed;
  std::cout << (call.json ? output::withChecksum(run::encode(results, true), output::Kind::Run)
                          : run::summaryText(results))
            << std::flush;
  if (!results.error.empty()) complain(results.error);
  if (run::wouldLoseTimings(call.output, results))
    std::cerr << "tilescope: note: nothing ran, so " << report::printable(call.output) << " was left unchanged";
  if (!call.output.empty()) status = std::max(status, statusOf(run::writeResults(writer, call.output, results)));
  return std::max(status, keepWinners(call, inputs, results));
}

ExitStatus leaveJob(const output::Writer& writer, const std::string& folder, run::Job job) {
  const size_t kernels = job.kernels.size();
  ExitStatus status = Done;
  for (const run::Kernel& kernel : job.kernels)
    for (const std::string& reason : {kernel.problem, kernel.refusal})
      if (!reason.empty()) {
        std::cerr << report::printable(fmt::format("{}: {}: {}", kernel.path, kernel.name, reason)) << "\n";
        status = KernelFailed;
      }
  if (const auto written = run::writeRunnableJob(writer, folder, std::move(job)); !written) return statusOf(written);
  std::cout << fmt::format(
      "{0} now holds a job with {1} kernel{2}. Copy it to the GPU machine, and run {0}/tilescope-runner {0}\n",
      report::printable(folder), kernels, kernels == 1 ? "" : "s");
  return status;
}

run::Results execute(const Invocation& call, const output::Writer& writer, const run::Job& job) {
  size_t finished = 0;
  bool hasBegun = false;
  return run::execute(job, call.run.target, [&](const run::Event& event, const run::Results& results) {
    hasBegun = hasBegun || event.machine;
    if (!hasBegun && !event.progress.empty() && !call.run.target.via.empty())
      std::cerr << report::printable(event.progress) << "\n";
    if (!event.kernel || event.place >= results.kernels.size()) return;
    std::cerr << fmt::format("[{}/{}] {}\n", ++finished, job.kernels.size(),
                             run::describeRun(results.kernels[event.place]));
    if (!call.output.empty())
      std::ignore = run::writeProgress(writer, call.output, results); // The final write reports any error.
  });
}

} // namespace

ExitStatus runOnGpu(const Invocation& call) {
  const RunCall& asked = call.run;
  if (call.paths.empty() && !asked.native && asked.resultsPath.empty())
    return complain("run needs a file or a folder, --native or --results (see --help)");
  const auto inputs = collectInputs(call.paths);
  if (!inputs) return complain(inputs.error());
  if (files::isSourceFile(call.output))
    return complain(fmt::format("-o {} would overwrite a source file", call.output));
  output::Writer writer = writerFor(call, *inputs);
  for (const Input& input : *inputs) writer.protect(launchPathOf(call, input.path));
  if (!asked.resultsPath.empty()) {
    const auto results = run::readResults(asked.resultsPath);
    return results ? conclude(call, writer, *inputs, *results) : complain(results.error());
  }

  run::PrepareOptions wanted{asked.settings.isTimed, asked.bothForms,
                             asked.tunes ? asked.candidates.value_or(run::usualCandidates) : 0};
  if (asked.sweep) {
    const auto sweep = run::parseSweep(*asked.sweep);
    if (!sweep) return complain(fmt::format("--sweep {}: {}", *asked.sweep, sweep.error()));
    wanted.sweep = *sweep;
  }
  if (!asked.modulePath.empty()) {
    if (inputs->size() != 1) return complain("--module needs one source file, whose kernels that module launches");
    auto module = files::readText(asked.modulePath);
    if (!module) return complain(fmt::format("cannot read {}: {}", asked.modulePath, module.error()));
    writer.protect(asked.modulePath);
    wanted.module = std::move(*module);
  }
  run::Job job{.settings = asked.settings};
  if (asked.native) {
    auto benchmark = run::nativeBenchmark();
    if (!benchmark) return complain(benchmark.error());
    job.nativeBenchmark = std::move(*benchmark);
  }
  const ExitStatus status = fillJob(job, writer, call, *inputs, wanted);
  if (job.kernels.empty() && !asked.native) return std::max(status, complain("there is no kernel to run"));
  if (!asked.jobFolder.empty()) return std::max(status, leaveJob(writer, asked.jobFolder, std::move(job)));
  // Before any time is spent on a GPU.
  if (const output::Outcome allowed = writer.check(call.output, output::Kind::Run); !allowed) return statusOf(allowed);
  return std::max(status, conclude(call, writer, *inputs, execute(call, writer, job)));
}

ExitStatus doctor(const Invocation& call) {
  const run::Results results = run::examine(call.run.target, call.run.settings);
  const run::Machine& machine = results.machine;
  std::cout << (call.json ? run::encode(results, true) + "\n" : run::partLines(machine.parts));
  const bool isWell = std::ranges::all_of(machine.parts, [](const run::Part& part) { return part.problem.empty(); });
  if (!call.json && !machine.card.name.empty())
    std::cout << "\n" << report::printable(run::describeCard(machine.card)) << "\n";
  if (!call.json && !isWell) std::cout << "\nThe convert, check and analyze commands work without any of these.\n";
  return isWell ? Done : KernelFailed;
}

} // namespace tilescope::cli
