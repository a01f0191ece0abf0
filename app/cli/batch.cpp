#include "app/cli/batch.h"

#include "app/cli/progress.h"
#include "app/files/files.h"
#include "app/files/folder_search.h"
#include "core/convert/inputs.h"
#include "core/os/signals.h"
#include "core/report/text.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <future>
#include <iostream>
#include <set>

namespace tilescope::cli {
namespace {

namespace fs = std::filesystem;

Converted unreadable(const std::string& path, Diagnostic why) {
  return {.conversion = {.files = {path}, .diagnostics = {std::move(why)}}, .wasRead = false};
}

Converted convertInput(Converter& converter, const Invocation& call, const Input& input, bool isOneOfMany,
                       const std::stop_token& stop) {
  if (stop.stop_requested()) return unreadable(input.path, interruption());
  const bool isPiped = input.path == "-";
  const std::string path = isPiped ? "<stdin>" : input.path;
  auto text = files::readText(input.path);
  if (!text) return unreadable(path, files::readingFault(text.error()));

  ConvertOptions options = call.options;
  options.includers = input.includers;
  if (const auto found = isPiped ? tl::expected<void, std::string>() : useLaunchFilesBeside(path, options); !found)
    return unreadable(path, {"E100", {}, "cannot use its launch file " + found.error(), ""});
  // With --launch, only the kernels that the launch file names are checked or saved.
  if (call.command == Invocation::Command::Check && (call.options.launch || options.keepBuffers) && options.launch &&
      options.kernels.empty())
    options.kernels = sim::kernelsNamedIn(*options.launch);

  SourceText source{std::move(*text), path};
  Conversion conversion = converter.convert(source, options, stop);
  // A signal from the terminal also ends the parser, which may be noticed before the stop request is.
  if (os::caughtSignal() != 0 && conversion.kernels.empty()) return unreadable(path, interruption());
  // A folder holds host code too, and a kernel that is asked for need be in only one of the files.
  if (isOneOfMany && (input.wasFound || !call.options.kernels.empty()))
    std::erase_if(conversion.diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.code == "E101"; });
  return {std::move(conversion), std::move(source), std::move(options)};
}

void dropBulk(Conversion& conversion) {
  conversion.code = std::string();
  conversion.sourceLines = std::vector<std::vector<int>>();
  for (KernelResult& kernel : conversion.kernels)
    for (ShapeResult& shape : kernel.shapes) shape.launch = shape.check.source = shape.check.tile = std::nullopt;
}

ExitStatus reportMissingKernels(const Invocation& call, const std::vector<Conversion>& files) {
  ExitStatus status = Done;
  for (const std::string& name : call.options.kernels) {
    const auto lacksIt = [&](const Conversion& file) { return std::ranges::count(file.missingKernels, name) > 0; };
    if (std::ranges::all_of(files, lacksIt))
      status = files.size() > 1 ? complain(fmt::format("no file has a kernel named '{}'", name)) : BadCall;
  }
  return status;
}

} // namespace

bool Converted::wasInterrupted() const {
  return std::ranges::count(conversion.diagnostics, "E109", &Diagnostic::code) > 0;
}

tl::expected<std::vector<Input>, std::string> collectInputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  std::set<fs::path> seen;
  const auto add = [&](Input input) {
    std::error_code error;
    if (seen.insert(fs::absolute(input.path, error).lexically_normal()).second) inputs.push_back(std::move(input));
  };
  for (const std::string& path : paths) {
    if (path == "-" || !files::isFolder(path)) {
      add({path, path == "-" ? "stdin.cu" : fs::path(path).filename().string()});
      continue;
    }
    auto found = files::searchFolder(path);
    if (!found) return tl::unexpected(fmt::format("cannot list {}: {}", path, found.error()));
    for (const std::string& note : found->notes()) std::cerr << "tilescope: note: " << report::printable(note) << "\n";
    if (found->sources.empty()) return tl::unexpected(fmt::format("there is no file with kernels in {}", path));
    for (const std::string& source : found->sources)
      add({source, fs::path(source).lexically_relative(path).string(), true, found->includers[source]});
  }
  return inputs;
}

std::vector<std::jthread> startWorkers(const Invocation& call, const std::vector<Input>& inputs,
                                       const std::function<void(Converter&, size_t)>& work) {
  const size_t count = inputs.size();
  const size_t jobs = call.jobs > 0 ? call.jobs : std::max(std::thread::hardware_concurrency(), 1U);
  // A thread that finds no file left helps with the kernels of the others.
  const auto takeTurns = [next = std::make_shared<std::atomic<size_t>>(0),
                          spare = std::make_shared<os::SpareThreads>(jobs - std::min(jobs, count)), &inputs, work] {
    Converter converter;
    for (size_t place = (*next)++; place < inputs.size(); place = (*next)++) {
      converter.steer(
          {.threads = spare.get(), .onProgress = KernelProgress(inputs[place].path), .keepsFinished = true});
      work(converter, place);
    }
    spare->add();
  };
  std::vector<std::jthread> workers(std::min(jobs, count));
  for (std::jthread& worker : workers) worker = std::jthread(takeTurns);
  return workers;
}

void printProgress(const std::vector<Input>& inputs, size_t place) {
  if (inputs.size() > 1)
    std::cerr << fmt::format("[{}/{}] {}\n", place + 1, inputs.size(), report::printable(inputs[place].path));
}

BatchResult runBatch(const Invocation& call, const std::vector<Input>& inputs,
                     const std::function<ExitStatus(size_t, const Converted&)>& deliver) {
  const bool isMany = inputs.size() > 1;
  std::vector<std::promise<Converted>> promises(inputs.size());
  std::vector<std::future<Converted>> outcomes;
  outcomes.reserve(inputs.size());
  for (auto& promise : promises) outcomes.push_back(promise.get_future());

  // Nothing would stop the reading of a pipe.
  std::optional<Interruption> signals;
  if (std::error_code error; isMany || fs::is_regular_file(inputs.front().path, error)) signals.emplace();
  const std::stop_token stop = signals ? signals->token() : std::stop_token();
  const auto workers = startWorkers(call, inputs, [&](Converter& converter, size_t place) {
    promises[place].set_value(convertInput(converter, call, inputs[place], isMany, stop));
  });

  BatchResult result;
  for (size_t place = 0; place < inputs.size(); ++place) {
    Converted converted = outcomes[place].get();
    Conversion& conversion = converted.conversion;
    if (converted.wasRead || !converted.wasInterrupted()) {
      printProgress(inputs, place);
      std::cerr << report::diagnosticLines(conversion);
    }
    const ExitStatus own = conversion.hasErrors() ? KernelFailed : Done;
    result.status = std::max({result.status, converted.wasRead ? own : BadCall, deliver(place, converted)});
    dropBulk(conversion);
    // A report keeps what it needs itself.
    if (call.command == Invocation::Command::Report) conversion.kernels.clear();
    result.files.push_back(std::move(conversion));
  }
  result.status = std::max(result.status, reportMissingKernels(call, result.files));
  return result;
}

} // namespace tilescope::cli
