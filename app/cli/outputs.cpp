#include "app/cli/outputs.h"

#include "app/files/files.h"
#include "core/base/detection.h"
#include "core/output/stream.h"
#include "core/report/pytest.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <set>

namespace tilescope::cli {
namespace {

namespace fs = std::filesystem;

/// `a.cu` gives `a.py`, and `a.cuh` beside it `a_cuh.py`. So does `a.cl`, or else `a_cl.py` if it has such a neighbour.
fs::path moduleName(fs::path name, bool hasNamesake) {
  const std::string extension = lowerExtension(name.string());
  const bool isPlain = extension == ".cu" || (!hasNamesake && extension != ".cuh" && platformOfExtension(extension));
  name.replace_extension();
  if (extension.size() > 1 && !isPlain) name += "_" + extension.substr(1);
  return name += ".py";
}

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : real;
}

} // namespace

tl::expected<std::vector<std::string>, std::string> planOutputs(const Invocation& call,
                                                                const std::vector<Input>& inputs) {
  std::error_code error;
  const bool isMany = inputs.size() > 1 || inputs.front().wasFound;
  const bool namesFolder = call.output.ends_with('/') || files::isFolder(call.output);
  if (isMany && !namesFolder && (call.output.ends_with(".py") || fs::exists(call.output, error)))
    return tl::unexpected(
        fmt::format("-o {}: the output must be a folder when the input is a folder or several files", call.output));

  const auto stemOf = [](const Input& input) { return fs::path(input.name).replace_extension(); };
  std::map<fs::path, int> stems;
  for (const Input& input : inputs)
    stems[stemOf(input)] += static_cast<int>(platformOfExtension(input.name).has_value());
  std::map<fs::path, std::string> writers;
  std::vector<std::string> outputs;
  for (const Input& input : inputs) {
    const std::string path =
        isMany || namesFolder ? (call.output / moduleName(input.name, stems[stemOf(input)] > 1)).string() : call.output;
    if (files::isSourceFile(path))
      return tl::unexpected(fmt::format("the output {} would overwrite an input or another source file", path));
    if (const auto [other, isNew] = writers.emplace(resolved(path), input.path); !isNew)
      return tl::unexpected(fmt::format(
          "{} and {} would both be written to {}; convert a folder that contains both, or convert them one at a time",
          other->second, input.path, path));
    outputs.push_back(path);
  }
  return outputs;
}

tl::expected<void, std::string> planTests(const std::vector<std::string>& modules) {
  if (modules.empty() || output::isStream(modules.front()))
    return tl::unexpected<std::string>(
        "--pytest needs -o with a file or a folder, because the test is written next to the module");
  std::set<fs::path> taken;
  for (const std::string& module : modules) taken.insert(resolved(module));
  for (const std::string& module : modules) {
    const std::string path = report::pytestPath(module);
    if (!taken.insert(resolved(path)).second)
      return tl::unexpected(
          fmt::format("the test for {} and another output would both be written to {}", module, path));
  }
  return {};
}

output::Writer writerFor(const Invocation& call, const std::vector<Input>& inputs) {
  output::Writer writer(call.force);
  for (const Input& input : inputs) {
    writer.protect(input.path);
    writer.protect(sim::launchPathBeside(input.path));
  }
  writer.protect(call.launchPath);
  if (call.options.launch) writer.protectAll(call.options.launch->arrayPaths);
  writer.protect(call.run.resultsPath);
  return writer;
}

ExitStatus statusOf(const output::Outcome& outcome) {
  return outcome ? Done : complain(outcome.error().forCommandLine());
}

ExitStatus writeModule(const output::Writer& writer, const std::string& path, const Converted& converted,
                       bool withTest) {
  const auto write = [&] { return writer.write(path, output::Kind::Module, converted.conversion.code); };
  if (!withTest) return statusOf(write());
  const std::string testPath = report::pytestPath(path);
  const ExitStatus status = statusOf(writer.check(testPath, output::Kind::Test).and_then(write));
  if (status != Done) return status;
  const auto test = report::pytestFile(converted.source, converted.options, converted.conversion, path);
  if (!test) return complain(fmt::format("cannot write {}: {}", testPath, test.error()));
  return statusOf(writer.write(testPath, output::Kind::Test, *test));
}

} // namespace tilescope::cli
