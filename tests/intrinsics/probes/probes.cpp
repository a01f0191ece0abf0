#include "tests/intrinsics/probes/probes.h"

#include "tests/support/sources.h"

#include <algorithm>

namespace tilescope::test {
namespace {

using intrinsics::Category;
using intrinsics::Intrinsic;

constexpr size_t maxProbesInFile = 64;

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

/// Code needs only its bars escaped.
std::string cell(std::string_view text, std::string_view special = "|*_<\\") {
  std::string escaped;
  for (const char letter : text) escaped.append(special.find(letter) == special.npos ? "" : "\\").push_back(letter);
  return escaped;
}

} // namespace

std::string ProbeFile::source() const {
  std::string text = readTestFile("intrinsics/support.cuh");
  if (entries.front().category == Category::Cub) text += "#include <cub/cub.cuh>\n";
  std::string calls;
  for (const Intrinsic& entry : entries) {
    const std::string kernel = "probe_" + std::to_string(&entry - entries.data());
    text += "PROBE(" + kernel + ", " + entry.probe.operand + ", " + entry.probe.code + ")\n";
    calls += "  record(\"" + entry.name + "\", " + kernel + ");\n";
  }
  return text + "#ifdef RECORDS\n" + readTestFile("intrinsics/recorder.cuh") + "int main() {\n" + calls + "}\n#endif\n";
}

std::vector<ProbeFile> probeFiles() {
  std::vector<ProbeFile> files;
  int part = 0;
  for (auto rest = intrinsics::table(); !rest.empty(); rest = rest.subspan(files.back().entries.size())) {
    const Category category = rest.front().category;
    part = !files.empty() && files.back().entries.front().category == category ? part + 1 : 1;
    std::string name = std::string(nameOf(category)) + " " + std::to_string(part);
    std::erase(name, ',');
    std::ranges::replace(name, ' ', '_');
    const auto count = static_cast<size_t>(std::ranges::count(rest, category, &Intrinsic::category));
    files.push_back({name, rest.first(std::min(count, maxProbesInFile))});
  }
  return files;
}

std::string intrinsicsPage() {
  const auto table = intrinsics::table();
  std::string page = "# Intrinsics\n\nThese are the " + std::to_string(table.size()) +
                     " intrinsics that tilescope converts. This page and the window's hover text are generated "
                     "from\n`core/intrinsics`. Each entry is "
                     "[tested](../internals/testing.md#intrinsics) against results recorded on a "
                     "GPU.\n[Libraries](libraries.md) describes their limits.\n";
  const Intrinsic* previous = nullptr;
  for (const Intrinsic& entry : table) {
    if (previous == nullptr || previous->category != entry.category) {
      std::string title(nameOf(entry.category));
      title[0] = static_cast<char>(std::toupper(title[0]));
      page += "\n## " + title + "\n\n| intrinsic | meaning | in cuTile | common in |\n|---|---|---|---|\n";
    }
    page += "| `" + cell(entry.usage, "|") + "` | " + cell(entry.meaning) + " | " + cell(entry.tileForm) + " | " +
            joined(entry.hints) + " |\n";
    previous = &entry;
  }
  return page;
}

} // namespace tilescope::test
