#include "tests/patterns/recognised.h"

#include "tests/support/sources.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace tilescope::patterns {

std::vector<Recognised> recogniseAll(const std::string& text) {
  std::vector<Recognised> all;
  for (const frontend::SourceKernel& kernel : test::parseSource(text).kernels) {
    EXPECT_TRUE(kernel.kernel) << kernel.name << ": " << kernel.diagnostics.front().message;
    if (kernel.kernel) all.push_back({kernel.name, kernel.range, recognise(*kernel.kernel)});
  }
  EXPECT_FALSE(all.empty());
  return all;
}

std::vector<Match> matchesOf(const Recognition& recognition) {
  std::vector<Match> matches{recognition.best};
  matches.insert(matches.end(), recognition.runnersUp.begin(), recognition.runnersUp.end());
  return matches;
}

std::string describe(const Recognition& recognition) {
  std::string text;
  for (const Match& match : matchesOf(recognition)) {
    text += fmt::format("\n{} {} {}:", match.archetype, match.variant, match.confidence);
    for (const Evidence& item : match.evidence)
      text += fmt::format(" {} {} at {} '{}';", item.id, item.weight, item.range.line, item.text);
  }
  for (const Diagnostic& note : recognition.diagnostics)
    text += fmt::format("\n{} at {}: {}", note.code, note.range.line, note.message);
  return text;
}

} // namespace tilescope::patterns
