#include "core/convert/converter.h"
#include "core/simt/text.h"
#include "tests/support/sources.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <sstream>

namespace tilescope {
namespace {

std::vector<std::string> fencedBlocks(const std::string& page, const std::string& language) {
  const std::string opening = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (size_t start = page.find(opening); start != std::string::npos; start = page.find(opening, start)) {
    start += opening.size();
    blocks.push_back(page.substr(start, page.find("```", start) - start));
  }
  return blocks;
}

/// Indentation does not count, and "..." stands for lines that were left out.
bool quotes(const std::string& excerpt, const std::string& text) {
  std::istringstream lines(excerpt);
  size_t position = 0;
  for (std::string line; position != std::string::npos && std::getline(lines >> std::ws, line);)
    if (line != "...") position = text.find(line + "\n", position);
  return position != std::string::npos;
}

TEST(Manual, TheArchitecturePageQuotesRealIr) {
  const std::string page = test::readTestFile("../docs/internals/architecture.md");
  const Conversion result =
      Converter().convert({fencedBlocks(page, "cuda").at(0), "total.cu"}, {.check = false, .keepIr = true});
  const KernelResult& kernel = result.kernels.at(0);
  std::vector<std::string> stages{kernel.ir};
  for (const PassRecord& pass : kernel.shapes.at(0).passes)
    if (pass.after)
      stages.push_back("// after " + pass.name + "\n" + simt::printKernel(*pass.after, {.origins = false}));
  stages.push_back(kernel.shapes.at(0).tileIr);

  const std::vector<std::string> excerpts = fencedBlocks(page, "ir");
  EXPECT_FALSE(excerpts.empty());
  std::string missing;
  for (const std::string& excerpt : excerpts)
    if (std::ranges::none_of(stages, [&](const std::string& stage) { return quotes(excerpt, stage); }))
      missing += excerpt + "\n";
  EXPECT_TRUE(missing.empty()) << "No stage prints:\n"
                               << missing << "The stages are:\n"
                               << fmt::format("{}", fmt::join(stages, "\n"));
}

} // namespace
} // namespace tilescope
