#include "tests/support/sources.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace tilescope::test {

std::string testPath(std::string_view relative) { return std::string(TILESCOPE_TESTS_DIR "/").append(relative); }

std::string readTestFile(std::string_view relative) {
  const std::ifstream file(testPath(relative), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + testPath(relative));
  return (std::ostringstream() << file.rdbuf()).str();
}

std::vector<std::string> caseNames() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(testPath("cases")))
    if (entry.is_directory()) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

frontend::ParsedFile parse(const frontend::ParseRequest& request) {
  thread_local frontend::Frontend warm;
  return warm.parse(request);
}

frontend::ParsedFile parseSource(std::string source) { return parse({.text = std::move(source), .path = "test.cu"}); }

simt::Kernel kernelFrom(std::string source, std::string_view name) {
  frontend::ParsedFile file = parseSource(std::move(source));
  const auto found =
      std::ranges::find_if(file.kernels, [&](const auto& kernel) { return name.empty() || kernel.name == name; });
  if (found != file.kernels.end() && found->kernel) return std::move(*found->kernel);

  std::string message = found == file.kernels.end() ? "no such kernel" : "the kernel was refused";
  for (const Diagnostic& why : found == file.kernels.end() ? file.diagnostics : found->diagnostics)
    message += "\nline " + std::to_string(why.range.line) + ": " + why.code + ": " + why.message;
  throw std::runtime_error(message);
}

simt::Kernel caseKernel(std::string_view name) {
  return kernelFrom(readTestFile("cases/" + std::string(name) + "/kernel.cu"));
}

} // namespace tilescope::test
