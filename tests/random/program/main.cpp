#include "tests/random/optimised/optimised.h"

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
  bool isOptimised = false;
  bool mustLift = false;
};

struct Files {
  std::string name;
  std::string source;
  std::string launch;
};

Files filesOf(const RandomKernel& kernel, const Options& options) {
  return {kernel.name, kernel.source(), kernel.launchFile(options.blocks)};
}

Files filesOf(const OptimisedKernel& kernel, const Options&) {
  return {kernel.name(), kernel.source(), kernel.launchFile(0)};
}

void write(const Files& files, const Options& options) {
  std::filesystem::create_directories(options.folder);
  const std::string stem = options.folder + "/" + files.name;
  fmt::output_file(stem + ".cu").print("{}", files.source);
  fmt::output_file(stem + ".launch.json").print("{}", files.launch);
}

/// `setting` is what the family's findFailure and shrinkFailure take.
template <class Generate, class Setting>
int run(const Options& options, Generate generate, Setting setting) {
  if (options.onlyWrite) {
    for (uint64_t at = 0; at < options.count; ++at) write(filesOf(generate(options.first + at), options), options);
    return 0;
  }
  frontend::Frontend frontend;
  uint64_t failed = 0;
  uint64_t idle = 0;
  for (uint64_t seed = options.first; seed < options.first + options.count; ++seed) {
    auto kernel = generate(seed);
    const std::optional<Failure> failure = findFailure(frontend, kernel, setting);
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
      kernel = shrinkFailure(frontend, kernel, setting, *failure);
      fmt::print("{}\n", kernel.source());
    }
    if (!options.folder.empty()) write(filesOf(kernel, options), options);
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
  CLI::Option* optimised = app.add_flag("--optimised", options.isOptimised,
                                        "Generate tuned GEMMs, row reductions and attention, and near misses of them")
                               ->excludes("--blocks");
  app.add_flag("--must-lift", options.mustLift, "Also fail a clean GEMM that does not become one mma")
      ->needs(optimised);
  CLI11_PARSE(app, argc, argv);
  if (!options.isOptimised) return run(options, generateKernel, options.blocks);
  return run(
      options, [](uint64_t seed) { return generateOptimised(seed); },
      options.mustLift ? Demand::Lifting : Demand::SameResults);
} catch (const std::exception& error) {
  std::fprintf(stderr, "random_kernels: %s\n", error.what());
  return 2;
}
