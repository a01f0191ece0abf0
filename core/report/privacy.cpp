#include "core/report/privacy.h"

#include "core/base/short_paths.h"
#include "core/run/protocol/results.h"

#include <algorithm>

namespace tilescope::report {
namespace {

Conversion withoutFolders(Conversion file) {
  const auto shorten = [&](std::string& text) { text = withFileNames(std::move(text), file.files); };
  const auto shortenAll = [&](std::vector<Diagnostic>& diagnostics) {
    for (Diagnostic& diagnostic : diagnostics)
      for (std::string* text : {&diagnostic.message, &diagnostic.workaround}) shorten(*text);
  };
  shorten(file.code); // `__FILE__`
  shortenAll(file.diagnostics);
  for (KernelResult& kernel : file.kernels) {
    shorten(kernel.verdictDetail);
    shortenAll(kernel.diagnostics);
  }
  const std::string folder = commonFolder({file.files.front()});
  for (size_t header = 1; header < file.files.size(); ++header)
    file.files[header] = shortPath(file.files[header], folder);
  return file;
}

run::Results withoutMachineNames(run::Results results) {
  results.machine.host.clear();
  // It quotes the command that reaches the machine, and what that said.
  if (results.error.find('\'') != std::string::npos)
    results.error = "the run ended early; the reason is in its saved results";
  std::vector<std::string*> messages{&results.error};
  for (run::Part& part : results.machine.parts)
    messages.insert(messages.end(), {&part.version, &part.problem, &part.remedy});
  std::vector<std::string> sources;
  for (run::KernelRun& kernel : results.kernels) {
    sources.push_back(kernel.path);
    for (run::LaunchRun& launch : kernel.launches) {
      messages.push_back(&launch.original.detail);
      for (run::VariantRun& conversion : launch.conversions) messages.push_back(&conversion.outcome.detail);
    }
  }
  for (std::string* message : messages) *message = withFileNames(withFileNames(*message, sources));
  return results;
}

} // namespace

Contents withoutPrivateNames(Contents contents) {
  for (ReportedFile& file : contents.files)
    file.conversion = std::make_shared<Conversion>(withoutFolders(*file.conversion));
  if (contents.run) contents.run = std::make_shared<run::Results>(withoutMachineNames(*contents.run));
  return contents;
}

run::Results withShortPaths(run::Results results) {
  std::vector<std::string> paths;
  std::ranges::transform(results.kernels, std::back_inserter(paths), &run::KernelRun::path);
  const std::string folder = commonFolder(paths);
  for (run::KernelRun& kernel : results.kernels) kernel.path = shortPath(kernel.path, folder);
  return results;
}

std::vector<std::string> sourcePathsOf(const Contents& contents) {
  std::vector<std::string> paths;
  paths.reserve(contents.files.size());
  for (const ReportedFile& file : contents.files) paths.push_back(file.conversion->files.front());
  return paths;
}

} // namespace tilescope::report
