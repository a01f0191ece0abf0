#include "app/cli/outputs.h"

#include "app/files/files.h"
#include "core/base/detection.h"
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
    return tl::unexpected(fmt::format("-o {}: several files, or a folder, need a folder to go to", call.output));

  std::map<fs::path, std::string> readers{{resolved(call.launchPath), call.launchPath}};
  for (const Input& input : inputs) readers[resolved(input.path)] = input.path;
  const auto stemOf = [](const Input& input) { return fs::path(input.name).replace_extension(); };
  std::map<fs::path, int> stems;
  for (const Input& input : inputs)
    stems[stemOf(input)] += static_cast<int>(platformOfExtension(input.name).has_value());
  std::map<fs::path, std::string> writers;
  std::vector<std::string> outputs;
  for (const Input& input : inputs) {
    const std::string path =
        isMany || namesFolder ? (call.output / moduleName(input.name, stems[stemOf(input)] > 1)).string() : call.output;
    const fs::path real = resolved(path);
    if (readers.contains(real) || files::isSourceFile(path))
      return tl::unexpected(fmt::format("the output {} would replace an input or another source file", path));
    if (const auto [other, isNew] = writers.emplace(real, input.path); !isNew)
      return tl::unexpected(fmt::format("{} and {} would both be written to {}; name a folder that holds both, or "
                                        "convert them one at a time",
                                        other->second, input.path, path));
    outputs.push_back(path);
  }
  return outputs;
}

tl::expected<void, std::string> planTests(const Invocation& call, const std::vector<std::string>& modules) {
  if (modules.empty()) return tl::unexpected<std::string>("--pytest needs -o, since the test goes beside the module");
  std::set<fs::path> taken;
  for (const std::string& module : modules) taken.insert(resolved(module));
  for (const std::string& module : modules) {
    const std::string path = report::pytestPath(module);
    if (!taken.insert(resolved(path)).second)
      return tl::unexpected(fmt::format("the test of {} and another output would both be {}", module, path));
    if (std::error_code error; !call.force && fs::exists(path, error))
      return tl::unexpected(fmt::format("{} exists; give --force to replace it", path));
  }
  return {};
}

bool isReadBy(const Conversion& conversion, const std::string& path) {
  const auto isPath = [&](const std::string& read) { return files::isSameFile(read, path); };
  return std::ranges::any_of(conversion.files, isPath) ||
         isPath(sim::launchFileBeside(conversion.files.front()).value_or(""));
}

ExitStatus writeFile(const std::string& path, std::string_view text) {
  std::error_code error;
  if (const fs::path folder = fs::path(path).parent_path(); !folder.empty()) fs::create_directories(folder, error);
  const auto written = error ? tl::unexpected(error.message()) : files::writeAtomically(path, text);
  return written ? Done : complain(fmt::format("cannot write {}: {}", path, written.error()));
}

ExitStatus writeOutput(const std::string& path, std::string_view text, const Conversion& conversion) {
  if (isReadBy(conversion, path)) return complain(fmt::format("the output {} would replace an input", path));
  return writeFile(path, text);
}

ExitStatus writeTest(const std::string& module, const Converted& converted) {
  const std::string path = report::pytestPath(module);
  const auto text = report::pytestFile(converted.source, converted.options, converted.conversion, module);
  if (!text) return complain(fmt::format("cannot write {}: {}", path, text.error()));
  return writeOutput(path, *text, converted.conversion);
}

} // namespace tilescope::cli
