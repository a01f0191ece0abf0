#include "core/run/protocol/job_folder.h"

#include "core/os/files.h"
#include "core/output/stream.h"
#include "core/run/protocol/codec.h"
#include "core/run/protocol/figures.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace tilescope::run {
namespace {

namespace fs = std::filesystem;

template <class Value>
tl::expected<Value, std::string> readJson(const std::string& path, const std::string& what) {
  return os::readFile(path).and_then([&](const std::string& text) {
    return decode<Value>(text).map_error([&](const std::string& why) { return path + " is not " + what + ": " + why; });
  });
}

} // namespace

std::vector<File*> filesOf(Job& job) {
  std::vector<File*> files{&job.nativeBenchmark};
  for (Source& source : job.sources)
    for (File& file : source.files) files.push_back(&file);
  for (Kernel& kernel : job.kernels) {
    for (Variant& variant : kernel.variants) files.push_back(&variant.module);
    for (Launch& launch : kernel.launches)
      for (Argument& argument : launch.arguments) files.insert(files.end(), {&argument.data, &argument.expected});
  }
  std::erase_if(files, [](const File* file) { return !file->exists(); });
  return files;
}

output::Folder folderOf(Job job) {
  output::Folder folder{.dropsOlderFiles = true};
  for (File* file : filesOf(job)) folder.files[file->name] = std::exchange(file->bytes, {});
  folder.files["job.json"] = encode(job, true) + "\n";
  return folder;
}

tl::expected<Job, std::string> readJob(const std::string& folder) {
  auto job = readJson<Job>(folder + "/job.json", "a job");
  if (!job) return job;
  for (File* file : filesOf(*job)) {
    if (!os::staysInside(file->name))
      return tl::unexpected(folder + "/job.json refers to a file outside the job's folder: " + file->name);
    auto bytes = os::readFile(folder + "/" + file->name);
    if (!bytes) return tl::unexpected(bytes.error());
    file->bytes = std::move(*bytes);
  }
  return job;
}

tl::expected<Results, std::string> readResults(const std::string& path) {
  const std::string what = "the results of a run";
  auto results = readJson<Results>(path, what);
  if (!results) return results;
  const bool lacksLaunches = std::ranges::any_of(results->kernels, [](auto& run) { return run.launches.empty(); });
  if (lacksLaunches || (results->machine.parts.empty() && results->error.empty()))
    return tl::unexpected(path + " is not " + what);
  return results;
}

bool wouldLoseTimings(const std::string& path, const Results& results) {
  std::error_code error;
  if (hasStarted(results) || output::isStream(path) || !fs::exists(path, error) || fs::is_empty(path, error))
    return false;
  return readResults(path).map(hasStarted).value_or(true);
}

output::Outcome writeResults(const output::Writer& writer, const std::string& path, const Results& results) {
  if (wouldLoseTimings(path, results)) return writer.check(path, output::Kind::Run);
  return writer.write(path, output::Kind::Run, encode(results, true));
}

output::Outcome writeProgress(const output::Writer& writer, const std::string& path, Results results) {
  if (output::isStream(path)) return {};
  if (results.error.empty()) results.error = "the run has not finished";
  return writeResults(writer, path, results);
}

} // namespace tilescope::run
