#include "core/convert/converter.h"

#include "core/base/macro_precedence.h"
#include "core/base/short_paths.h"
#include "core/convert/embedded_kernels.h"
#include "core/convert/job_runner.h"
#include "core/convert/selection.h"
#include "core/convert/source_comments.h"
#include "core/project/project_file.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace tilescope {
namespace {

/// The project file's settings, under the options.
tl::expected<project::Settings, std::string> settingsOf(const std::string& path, const ConvertOptions& options) {
  auto settings = project::settingsFor(path, options.unsavedEdits.get());
  if (!settings) return settings;
  std::vector<std::string>& folders = settings->includeFolders;
  folders.insert(folders.begin(), options.includeFolders.begin(), options.includeFolders.end());
  overrideMacros(settings->macros, {options.defines, options.undefines});
  return settings;
}

frontend::ParseRequest requestFor(const SourceCode& code, const std::string& path, const project::Settings& settings,
                                  const ConvertOptions& options) {
  frontend::ParseRequest request{code.text, path, settings.includeFolders, {code.defines}};
  overrideMacros(request.macros, settings.macros);
  request.platform = code.platform;
  request.keepsHostCode = options.keepHostCode;
  request.fileLines = code.fileLines;
  request.architecture = options.architecture;
  const auto add = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names)
      if (std::ranges::count(request.instantiations, name) == 0) request.instantiations.push_back(name);
  };
  for (const auto* names : {&options.kernels, &settings.instantiations, &code.instantiations}) add(*names);
  for (const auto* launches : {&options.launch, &settings.launches})
    if (*launches) add(sim::kernelsNamedIn(**launches));
  for (const std::string& name : request.instantiations)
    if (!namesInstantiation(name)) request.wholeTemplates.insert(name.substr(name.rfind(':') + 1));
  std::erase_if(request.instantiations, [](const std::string& name) { return !namesInstantiation(name); });
  return request;
}

Diagnostic noKernel(Platform platform) {
  constexpr std::array<std::string_view, 3> keywords{"__global__", "__kernel", "kernel"};
  return {"E101",
          {},
          "there is no kernel in this file",
          fmt::format("A kernel is a {} function with a body.", keywords.at(static_cast<size_t>(platform)))};
}

Diagnostic noSuchKernel(std::string code, std::string message, const frontend::ParsedFile& parsed) {
  std::vector<std::string> names;
  for (const frontend::SourceKernel& kernel : parsed.kernels)
    if (std::ranges::find(names, kernel.name) == names.end()) names.push_back(kernel.name);
  return {
      std::move(code), {}, std::move(message), fmt::format("The kernels in this file are {}.", fmt::join(names, ", "))};
}

/// Which of the parsed kernels the options ask for. Reports the names that fit none.
std::vector<bool> chooseKernels(const frontend::ParsedFile& parsed, const ConvertOptions& options, Conversion& result) {
  std::vector<bool> chosen(parsed.kernels.size(), options.kernels.empty());
  // What is named is never left out.
  std::erase_if(result.diagnostics,
                [&](const Diagnostic& note) { return note.code == "W102" && !options.kernels.empty(); });
  for (const std::string& name : options.kernels) {
    const std::vector<size_t> found = kernelsNamed(parsed.kernels, name);
    for (const size_t place : found) chosen[place] = true;
    if (!found.empty()) continue;
    result.missingKernels.push_back(name);
    if (!parsed.kernels.empty())
      result.diagnostics.push_back(noSuchKernel("E101", fmt::format("no kernel is named '{}'", name), parsed));
  }
  return chosen;
}

void leaveToIncluder(const frontend::ParsedFile& parsed, const ConvertOptions& options, std::vector<bool>& chosen,
                     Conversion& result) {
  const auto includer = std::ranges::find_if(options.includers, [&](const std::string& source) {
    std::error_code error;
    return std::ranges::any_of(
        parsed.files, [&](const std::string& read) { return std::filesystem::equivalent(read, source, error); });
  });
  if (includer == options.includers.end() || !options.kernels.empty()) return;
  size_t left = 0;
  for (size_t place = 0; place < chosen.size(); ++place) {
    const frontend::SourceKernel& kernel = parsed.kernels[place];
    chosen[place] = kernel.instantiation.empty() || kernel.launchSites.empty();
    left += chosen[place] ? 0 : 1;
  }
  if (left == 0) return;
  std::erase_if(result.diagnostics, [](const Diagnostic& note) { return note.code == "W102" || note.code == "I102"; });
  result.diagnostics.push_back({"I102",
                                {},
                                fmt::format("the templates that {} launches are converted with that file", *includer),
                                "Convert this header by itself to get a module of its own."});
}

/// Gives each parsed kernel its launch in the file, if it has one there. One for an instantiation comes before one for
/// its template.
void assignLaunches(const frontend::ParsedFile& parsed, const sim::LaunchFile* file, std::string_view origin,
                    std::vector<const sim::LaunchFile*>& assigned, Conversion& result) {
  if (sim::kernelsNamedIn(*file).empty()) return assigned.assign(assigned.size(), file);
  std::vector<const sim::LaunchFile*> files(assigned.size());
  for (const sim::LaunchFile& launch : sim::launchesIn(*file)) {
    const std::vector<size_t> found = kernelsNamed(parsed.kernels, launch.kernel);
    for (const size_t place : found)
      if (files[place] == nullptr || namesInstantiation(launch.kernel)) files[place] = &launch;
    if (found.empty() && !parsed.kernels.empty())
      result.diagnostics.push_back(noSuchKernel(
          "E104", fmt::format("{} is for the kernel '{}', which is not in this file", origin, launch.kernel), parsed));
  }
  for (size_t place = 0; place < files.size(); ++place)
    if (files[place] != nullptr) assigned[place] = files[place];
}

std::string remarkOn(const KernelResult& kernel, const Diagnostic& error) {
  const bool hasLine = error.range.file == 0 && error.range.line > 0;
  return fmt::format("{} {}. {}{}: {}", kernel.fullName(), kernel.isConverted() ? "has an error" : "was refused",
                     error.code, hasLine ? fmt::format(" at line {}", error.range.line) : "", error.message);
}

using Programs = std::vector<const tile::Program*>;

/// Emits the module, given the programs of each of the result's kernels.
Conversion assemble(Conversion result, const std::vector<Programs>& programs) {
  std::vector<emit::KernelToEmit> converted;
  std::vector<std::string> remarks;
  for (const Diagnostic& diagnostic : result.diagnostics)
    if (diagnostic.code == "E109" || diagnostic.code == "W102")
      remarks.push_back("This module is incomplete: " + diagnostic.message + ".");
  for (size_t place = 0; place < programs.size(); ++place) {
    const KernelResult& kernel = result.kernels[place];
    if (kernel.isConverted()) converted.push_back(toEmit(kernel, programs[place]));
    if (const Diagnostic* error = firstError(kernel.diagnostics))
      remarks.push_back(withFileNames(remarkOn(kernel, *error), result.files));
  }
  if (converted.empty()) return result;

  const std::string& path = result.files.front();
  emit::Module module = emit::emitModule(path.substr(path.rfind('/') + 1), converted, remarks);
  result.code = std::move(module.text);
  result.sourceLines = std::move(module.sourceLines);
  auto emitted = module.kernels.begin();
  for (KernelResult& kernel : result.kernels) {
    if (!kernel.isConverted()) continue;
    kernel.pythonName = emitted->pythonName;
    kernel.firstLine = emitted->firstLine;
    kernel.lastLine = emitted->lastLine;
    ++emitted;
  }
  return result;
}

Conversion previewOf(Conversion result, const std::vector<std::shared_ptr<const KernelState>>& states) {
  std::vector<Programs> programs;
  for (const auto& state : states) {
    result.kernels.push_back(state->result);
    Programs& own = programs.emplace_back();
    for (const tile::Program& program : state->programs) own.push_back(&program);
  }
  return assemble(std::move(result), programs);
}

Conversion withoutKernels(const frontend::ParsedFile& parsed, const std::string& path, Platform platform) {
  Conversion result{
      .files = parsed.files, .diagnostics = parsed.diagnostics, .platform = platform, .macros = parsed.macros};
  result.hostCode = parsed.hostCode;
  result.files.resize(std::max<size_t>(result.files.size(), 1));
  result.files.front() = path;
  if (parsed.kernels.empty() && !firstError(result.diagnostics)) result.diagnostics.push_back(noKernel(platform));
  return result;
}

/// Adds to the result what is wrong with the kernels' names.
std::vector<KernelJob> jobsFor(const frontend::ParsedFile& parsed, const project::Settings& settings,
                               const ConvertOptions& options, const Translator& translator, Conversion& result) {
  std::vector<bool> chosen = chooseKernels(parsed, options, result);
  if (!options.launch && !settings.launches && settings.instantiations.empty())
    leaveToIncluder(parsed, options, chosen, result);
  std::vector<const sim::LaunchFile*> launches(parsed.kernels.size());
  const auto assignOwn = [&] { assignLaunches(parsed, &*options.launch, "the launch file", launches, result); };
  if (options.launch && options.isLaunchFound) assignOwn();
  if (settings.launches) assignLaunches(parsed, &*settings.launches, "a launch of the project file", launches, result);
  if (options.launch && !options.isLaunchFound) assignOwn();
  std::vector<KernelJob> jobs;
  for (size_t place = 0; place < parsed.kernels.size(); ++place)
    if (chosen[place]) jobs.emplace_back(parsed.kernels[place], options, launches[place], translator);
  return jobs;
}

/// A preview in which only the kernel of that name, or else the first, is translated.
Conversion firstLook(Conversion result, std::vector<KernelJob>& jobs, const std::string& name,
                     const std::stop_token& stop) {
  for (const KernelJob& job : jobs) result.kernels.push_back(pendingResultOf(job.source()));
  const auto named = std::ranges::find(result.kernels, name, &KernelResult::fullName);
  const size_t place = named == result.kernels.end() ? 0 : named - result.kernels.begin();
  jobs[place].translate(stop);
  std::vector<Programs> programs(jobs.size());
  if (!stop.stop_requested() && !jobs[place].source().isPending) {
    result.kernels[place] = jobs[place].result();
    programs[place] = jobs[place].programs();
  }
  return assemble(std::move(result), programs);
}

} // namespace

Diagnostic interruption(size_t finished, size_t kernels) {
  return {"E109",
          {},
          kernels == 0 ? "the command was interrupted before this file was converted"
                       : fmt::format("the command was interrupted after {} of {} kernels", finished, kernels),
          "Run it again, or choose fewer kernels with --kernel."};
}

Conversion Converter::convert(const SourceText& source, const ConvertOptions& options, const std::stop_token& stop,
                              const Preview& preview, const Visitor& visit) {
  Conversion result;
  try {
    result = convertFile(source, options, stop, preview, visit);
  } catch (const std::exception& error) {
    result = {.files = {source.path}, .diagnostics = {internalFault({}, error.what())}};
  } catch (...) { // The simulators unwind with plain structs.
    result = {.files = {source.path}, .diagnostics = {internalFault({}, "a simulation ended unexpectedly")}};
  }
  if (stop.stop_requested() && !steering_.keepsFinished) return {.files = {source.path}, .wasCancelled = true};
  return result;
}

frontend::ParsedFile Converter::parseForPorting(const SourceText& source, const ConvertOptions& options,
                                                const std::stop_token& stop) {
  const auto settings = settingsOf(source.path, options);
  if (!settings) return {{source.path}, {{"E100", {}, "cannot use the project file " + settings.error(), ""}}};
  const auto code = readSource(source.text, source.path, Platform::Cuda, settings->macros.defines);
  if (!code) return {{source.path}, {{"E100", {}, "cannot read the file: " + code.error(), ""}}};
  if (!frontend_) frontend_.emplace();
  frontend::ParseRequest request = requestFor(*code, source.path, *settings, options);
  request.isForPorting = true;
  frontend::ParsedFile parsed = frontend_->parse(request, stop);
  addComments(source.text, *code, parsed);
  return parsed;
}

Conversion Converter::convertFile(const SourceText& source, const ConvertOptions& options, const std::stop_token& stop,
                                  const Preview& preview, const Visitor& visit) {
  const auto failure = [&](Diagnostic why) {
    return Conversion{.files = {source.path}, .diagnostics = {std::move(why)}};
  };
  const auto settings = settingsOf(source.path, options);
  if (!settings) return failure({"E100", {}, "cannot use the project file " + settings.error(), ""});
  const auto code = readSource(source.text, source.path, options.platform, settings->macros.defines);
  if (!code) return failure({"E100", {}, "cannot read the file: " + code.error(), ""});
  if (!frontend_) frontend_.emplace();
  const bool showsPreviews = (options.check || options.inspect) && preview;
  frontend::ParseRequest request = requestFor(*code, source.path, *settings, options);
  if (showsPreviews && options.kernels.empty())
    request.firstKernel = steering_.chosenKernel ? steering_.chosenKernel() : "";

  frontend::ParsedFile parsed;
  Conversion result;
  std::vector<KernelJob> jobs;
  for (bool isWhole = false; !isWhole; request.firstKernel.reset()) {
    jobs.clear();
    parsed = frontend_->parse(request, stop);
    if (stop.stop_requested()) return failure(interruption());
    addFactsOfScript(*code, parsed);
    addComments(source.text, *code, parsed);
    result = withoutKernels(parsed, source.path, code->platform);
    jobs = jobsFor(parsed, *settings, options, translator_, result);
    isWhole = std::ranges::none_of(parsed.kernels, &frontend::SourceKernel::isPending);
    if (!isWhole) preview(firstLook(result, jobs, *request.firstKernel, stop));
  }

  JobRunner::Show show;
  if (showsPreviews) show = [&](auto& states) { preview(previewOf(result, states)); };
  const std::string text = code->inFileLines();
  const std::vector<bool> isFinished = JobRunner(jobs, options, text, steering_, show, stop).run();
  if (stop.stop_requested() && !steering_.keepsFinished) return result;
  if (options.inspect) KernelJob::adviseOnFusion(jobs, text);

  std::vector<Programs> programs;
  for (size_t place = 0; place < jobs.size(); ++place) {
    if (!isFinished[place]) continue;
    if (visit) visit(jobs[place]);
    result.kernels.push_back(jobs[place].result());
    programs.push_back(jobs[place].programs());
  }
  if (programs.size() < jobs.size()) result.diagnostics.push_back(interruption(programs.size(), jobs.size()));
  return assemble(std::move(result), programs);
}

} // namespace tilescope
