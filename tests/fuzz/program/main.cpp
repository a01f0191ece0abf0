// fuzz --TARGET FOLDER [libFuzzer's options]. The folder gets the target's samples, and keeps what is found.
#include "tests/fuzz/targets/targets.h"

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

/// libFuzzer calls two plain functions, and this is all that they can share.
tilescope::fuzz::Target& chosen() {
  static tilescope::fuzz::Target target{};
  return target;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const auto& [name, target] : tilescope::fuzz::targets())
    if (*count > 2 && (*arguments)[1] == "--" + name) chosen() = target;
  if (chosen().read == nullptr) {
    std::cerr << "usage: fuzz --ir|--launch|--expression|--npy|--results|--source FOLDER [-max_total_time=SECONDS]\n";
    std::exit(2);
  }
  const std::filesystem::path folder = (*arguments)[2];
  if (std::filesystem::is_regular_file(folder)) return 0;
  std::filesystem::create_directories(folder);
  for (size_t at = 0; at < chosen().samples.size(); ++at)
    std::ofstream(folder / ("sample" + std::to_string(at)), std::ios::binary) << chosen().samples[at];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen().read({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
