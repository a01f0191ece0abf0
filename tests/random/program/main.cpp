#include "tests/random/generator/failure.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fmt/os.h>

namespace {

using namespace tilescope;
using namespace tilescope::random;

struct Options {
  uint64_t first = 1;
  uint64_t count = 100;
  int blocks = simulatedBlocks;
  std::string folder;
  bool onlyWrite = false;
  bool keepWhole = false;
};

void write(const RandomKernel& kernel, const Options& options) {
  std::filesystem::create_directories(options.folder);
  const std::string stem = options.folder + "/" + kernel.name;
  fmt::output_file(stem + ".cu").print("{}", kernel.source());
  fmt::output_file(stem + ".launch.json").print("{}", kernel.launchFile(options.blocks));
}

int compare(const Options& options) {
  frontend::Frontend frontend;
  uint64_t failed = 0;
  uint64_t idle = 0;
  for (uint64_t seed = options.first; seed < options.first + options.count; ++seed) {
    RandomKernel kernel = generateKernel(seed);
    const std::optional<Failure> failure = findFailure(frontend, kernel, options.blocks);
    if (!failure) continue;
    // By chance a kernel may add nothing but zeros, or have a store that cannot run.
    if (failure->trial.agreesIdly()) {
      ++idle;
      continue;
    }
    ++failed;
    fmt::print("seed {}: {}\n", seed, failure->describe());
    std::fflush(stdout);
    if (!options.keepWhole) {
      kernel = shrinkFailure(frontend, kernel, options.blocks, *failure);
      fmt::print("{}\n", kernel.source());
    }
    if (!options.folder.empty()) write(kernel, options);
  }
  fmt::print("{} passed, {} agreed with a store not seen to work, {} failed\n", options.count - idle - failed, idle,
             failed);
  return failed == 0 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Compares random kernels with their conversions, in both forms, and shrinks those that fail.");
  app.add_option("--first", options.first, "The first seed")->capture_default_str();
  app.add_option("--count", options.count, "How many seeds")->capture_default_str();
  app.add_option("--blocks", options.blocks, "Blocks in each launch")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  CLI::Option* folder =
      app.add_option("-o,--output", options.folder, "A folder for failed kernels and their launch files");
  app.add_flag("--only-write", options.onlyWrite, "Write every kernel there, and compare none")->needs(folder);
  app.add_flag("--no-shrink", options.keepWhole, "Leave failed kernels whole");
  CLI11_PARSE(app, argc, argv);
  if (!options.onlyWrite) return compare(options);
  for (uint64_t at = 0; at < options.count; ++at) write(generateKernel(options.first + at), options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "random_kernels: %s\n", error.what());
  return 2;
}
