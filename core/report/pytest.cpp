#include "core/report/pytest.h"

#include "core/base/short_paths.h"
#include "core/report/markup.h"
#include "core/run/client/prepare.h"
#include "core/run/client/target.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/job_folder.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <utility>

namespace tilescope::report {
namespace {

/// It ends with the names that are given values here.
constexpr std::string_view testTemplate =
#include "gpu_test.py.inc"
    ;
constexpr std::string_view firstName = "\nMODULE = ";
constexpr size_t mostEmbeddedBytes = 8 << 20;
/// Tests run on busy machines.
constexpr double patientSeconds = 60;

size_t nameStart(const std::string& path) { return path.rfind('/') + 1; }

/// Short plain text reads best as it is; anything else is decoded from its bytes.
std::string pythonText(const std::string& text) {
  const auto isPlain = [](char letter) { return letter >= ' ' && letter < 0x7f && letter != '"' && letter != '\\'; };
  if (text.size() < 80 && std::ranges::all_of(text, isPlain)) return '"' + text + '"';
  return "os.fsdecode(" + pythonBytes(text) + ")";
}

/// Makes a kernel of the job call the converted file, in place of a module of its own.
void useModule(run::Kernel& kernel, const Conversion& conversion) {
  const auto found = std::ranges::find_if(conversion.kernels, [&](const KernelResult& each) {
    return each.nameRange.line == kernel.line &&
           (kernel.name == each.fullName() || kernel.name.starts_with(each.fullName() + ", block "));
  });
  if (found == conversion.kernels.end() || !found->isConverted()) {
    const Diagnostic* error = found == conversion.kernels.end() ? nullptr : firstError(found->diagnostics);
    kernel = {.name = kernel.name,
              .path = kernel.path,
              .line = kernel.line,
              .refusal = error ? withFileNames(error->message, conversion.files) : "it is not in the module"};
    return;
  }
  for (run::Variant& variant : kernel.variants) {
    variant.module.bytes.clear(); // The test fills it in.
    variant.launcher = "launch_" + found->pythonName;
  }
}

run::Job jobFor(const SourceText& source, ConvertOptions options, const Conversion& conversion,
                const std::stop_token& stop) {
  // Else a launch file would choose its own kernel.
  if (options.kernels.empty() && options.launch && !sim::kernelsNamedIn(*options.launch).empty())
    for (const KernelResult& kernel : conversion.kernels) options.kernels.push_back(kernel.fullName());
  Converter converter;
  run::Job job{.settings = {.isTimed = false, .kernelSeconds = patientSeconds}};
  run::addToJob(job, run::prepare(converter, source, std::move(options), {.isTimed = false}, 0, stop));
  run::shortenPaths(job);
  for (run::Kernel& kernel : job.kernels) useModule(kernel, conversion);
  return job;
}

} // namespace

std::string pytestPath(const std::string& modulePath) {
  std::string stem = modulePath.substr(nameStart(modulePath));
  if (stem.ends_with(".py")) stem.resize(stem.size() - 3);
  // pytest imports it by this name.
  std::ranges::replace_if(stem, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, '_');
  return modulePath.substr(0, nameStart(modulePath)) + "test_" + stem + ".py";
}

tl::expected<std::string, std::string> pytestFile(const SourceText& source, const ConvertOptions& options,
                                                  const Conversion& conversion, const std::string& modulePath,
                                                  const std::stop_token& stop) {
  if (conversion.code.empty())
    return tl::unexpected<std::string>("no kernel was converted, so there is nothing to test");
  run::Job job = jobFor(source, options, conversion, stop);
  if (stop.stop_requested()) return tl::unexpected<std::string>("the export was cancelled");
  if (job.kernels.empty()) return tl::unexpected<std::string>("the source could not be read again");

  std::string files;
  size_t bytes = 0;
  for (run::File* file : run::filesOf(job)) {
    if (file->bytes.empty() && file->name.ends_with(".py")) continue;
    bytes += file->bytes.size();
    if (bytes > mostEmbeddedBytes)
      return tl::unexpected(fmt::format("the source and its input arrays take more than {} MB, which is too much to "
                                        "embed in a test file; use a smaller launch, or use `tilescope run`",
                                        mostEmbeddedBytes >> 20));
    files += fmt::format("    {}: {},\n", pythonText(file->name), pythonBytes(std::exchange(file->bytes, {})));
  }
  std::string kernels;
  for (const run::Kernel& kernel : job.kernels) kernels += fmt::format("    {},\n", pythonText(kernel.name));
  run::leaveLinkToRunner();
  return fmt::format("{}\nMODULE = {}\nKERNELS = [\n{}]\nFILES = {{\n{}    \"job.json\": {},\n}}\n",
                     testTemplate.substr(0, testTemplate.find(firstName)),
                     pythonText(modulePath.substr(nameStart(modulePath))), kernels, files,
                     pythonBytes(run::encode(job, true)));
}

} // namespace tilescope::report
