#include "tests/intrinsics/probes/probes.h"
#include "tests/intrinsics/probes/recording.h"
#include "tests/support/sources.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

using namespace tilescope;

int writeProbes(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const test::ProbeFile& file : test::probeFiles())
    if (!(std::ofstream(folder / (file.name + ".cu")) << file.source() << std::flush))
      throw std::runtime_error("cannot write to " + folder.string());
  return 0;
}

int compareRecording(const std::string& path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) throw std::runtime_error("cannot read " + path);
  auto found = test::parseRecording(bytes.str());
  auto recorded = test::parseRecording(test::readTestFile("intrinsics/recorded.bin"));
  size_t agreeing = 0;
  for (const intrinsics::Intrinsic& entry : intrinsics::table()) {
    const std::string text = test::differences(entry, found[entry.name], recorded[entry.name]);
    agreeing += text.empty() ? 1 : 0;
    std::cout << text;
  }
  std::cout << agreeing << " of " << intrinsics::table().size() << " entries agree\n";
  return agreeing == intrinsics::table().size() ? 0 : 1;
}

} // namespace

int main(int count, char** words) try {
  const std::string_view command = count > 1 ? words[1] : "";
  if (command == "write" && count == 3) return writeProbes(words[2]);
  if (command == "compare" && count == 3) return compareRecording(words[2]);
  if (command != "page" || count != 2) throw std::runtime_error("usage: write FOLDER | compare RECORDING | page");
  std::cout << test::intrinsicsPage();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "intrinsic_probes: " << error.what() << '\n';
  return 2;
}
