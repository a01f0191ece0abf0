#include "core/run/protocol/job_folder.h"

#include "core/run/protocol/codec.h"
#include "core/sim/files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace tilescope::run {
namespace {

namespace fs = std::filesystem;

bool staysInside(const fs::path& name) { return name.is_relative() && std::ranges::count(name, "..") == 0; }

template <class Value>
tl::expected<Value, std::string> readJson(const std::string& path, const std::string& what) {
  return sim::readFile(path).and_then([&](const std::string& text) {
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

tl::expected<void, std::string> writeJob(const std::string& folder, Job job) {
  std::error_code error;
  const std::string manifest = folder + "/job.json";
  if (fs::exists(folder, error) && !fs::is_empty(folder, error) && !readJson<Job>(manifest, "a job"))
    return tl::unexpected(folder + " is neither an empty folder nor an older job");
  auto written = sim::makeFolder(folder);
  for (File* file : filesOf(job)) {
    const fs::path path = fs::path(folder) / file->name;
    if (written) written = sim::makeFolder(path.parent_path());
    if (written) written = sim::replaceFile(path, std::exchange(file->bytes, {}));
  }
  return written ? sim::replaceFile(manifest, encode(job, true) + "\n") : written;
}

tl::expected<Job, std::string> readJob(const std::string& folder) {
  auto job = readJson<Job>(folder + "/job.json", "a job");
  if (!job) return job;
  for (File* file : filesOf(*job)) {
    if (!staysInside(file->name)) return tl::unexpected(folder + "/job.json names a file outside it: " + file->name);
    auto bytes = sim::readFile(folder + "/" + file->name);
    if (!bytes) return tl::unexpected(bytes.error());
    file->bytes = std::move(*bytes);
  }
  return job;
}

tl::expected<void, std::string> writeResults(const std::string& path, const Results& results) {
  return sim::replaceFile(path, encode(results, true) + "\n");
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

} // namespace tilescope::run
