#include "core/frontend/frontend.h"
#include "core/patterns/pattern.h"

#include <fmt/format.h>
#include <fstream>
#include <gmock/gmock.h>
#include <map>
#include <set>
#include <sstream>

namespace tilescope::patterns {
namespace {

struct Recognised {
  std::string name;
  SourceRange range;
  Recognition recognition;
};

std::vector<Recognised> recogniseAll(const std::string& text) {
  std::vector<Recognised> all;
  for (const frontend::SourceKernel& kernel : frontend::Frontend().parse({text, "kernels.cu"}).kernels) {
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
  return text;
}

/// Drops the comments, and gives every name of the author's a misleading one. Lines stay where they are.
std::string disguise(const std::string& text) {
  std::istringstream words("void int float double char unsigned const volatile extern size_t float4 if else for while "
                           "return threadIdx blockIdx blockDim gridDim x y z w min max fmaxf fmaf expf tanhf rsqrtf "
                           "atomicAdd atomicMax");
  const std::set<std::string> kept{std::istream_iterator<std::string>(words), {}};
  std::map<std::string, size_t> numbers;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    if (text.compare(at, 2, "//") == 0) at = text.find('\n', at);
    size_t end = at;
    while (end < text.size() && (std::isalnum(text[end]) || text[end] == '_')) ++end;
    const std::string word = text.substr(at, std::max(end - at, size_t{1}));
    const bool isOwn = std::isalpha(word.front()) && !kept.contains(word);
    result += isOwn ? fmt::format("gemm_reduce_{}", numbers.emplace(word, numbers.size()).first->second) : word;
    at += word.size();
  }
  return result;
}

class Kernels : public testing::TestWithParam<const char*> {
protected:
  void SetUp() override {
    const std::ifstream file(fmt::format("{}/patterns/kernels/{}.cu", TILESCOPE_TESTS_DIR, GetParam()));
    text = (std::ostringstream() << file.rdbuf()).str();
  }

  std::string lineAt(int number) const {
    std::istringstream lines(text);
    std::string line;
    while (number-- > 0) std::getline(lines, line);
    return line;
  }

  std::string text;
};

TEST_P(Kernels, GetTheirLabels) {
  for (const auto& [name, range, recognition] : recogniseAll(text)) {
    const Match& best = recognition.best;
    EXPECT_EQ("// " + best.archetype + (best.isNone() ? "" : " " + best.variant), lineAt(range.line - 1))
        << name << describe(recognition);
  }
}

TEST_P(Kernels, NamesAndCommentsAreNoEvidence) {
  const std::vector<Recognised> plain = recogniseAll(text);
  const std::vector<Recognised> disguised = recogniseAll(disguise(text));
  ASSERT_EQ(plain.size(), disguised.size());
  for (size_t place = 0; place < plain.size(); ++place) {
    EXPECT_NE(plain[place].name, disguised[place].name);
    EXPECT_EQ(describe(plain[place].recognition), describe(disguised[place].recognition));
  }
}

TEST_P(Kernels, EvidenceAddsUpAndHasItsLine) {
  for (const auto& [name, range, recognition] : recogniseAll(text))
    for (const Match& match : matchesOf(recognition)) {
      double sum = 0;
      for (const Evidence& item : match.evidence) {
        sum += item.weight;
        EXPECT_THAT(lineAt(item.range.line), testing::ContainsRegex("[;{)]")) << name << " " << item.id;
        EXPECT_LE(item.range.line, range.endLine) << name << " " << item.id;
      }
      EXPECT_NEAR(match.confidence, std::max(sum, 0.0), 1e-9) << name;
    }
}

INSTANTIATE_TEST_SUITE_P(Patterns, Kernels, testing::Values("elementwise", "reduction", "gemm", "others"),
                         [](const auto& instance) { return std::string(instance.param); });

TEST(Patterns, AKernelTooTangledToExamineHasNone) {
  std::string text = "__global__ void k(const float *a, float *b) { float v = a[threadIdx.x];";
  for (int step = 0; step < 1000; ++step) text += fmt::format("b[threadIdx.x + {} * 256] = v = v * v + 1;\n", step);
  const Recognition recognition = recogniseAll(text + "}")[0].recognition;
  EXPECT_TRUE(recognition.best.isNone());
  EXPECT_TRUE(recognition.runnersUp.empty());
}

TEST(Patterns, ARunnerUpKeepsWhatCountedAgainstIt) {
  const Recognition recognition = recogniseAll(R"(__global__ void k(const float *a, const float *b, float *c, int n) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[threadIdx.y * n + k] * b[k * n + threadIdx.x];
    c[threadIdx.y * n + threadIdx.x] = sum;
  })")[0]
                                      .recognition;
  EXPECT_EQ(recognition.best.archetype, "gemm");
  ASSERT_FALSE(recognition.runnersUp.empty());
  const Match& second = recognition.runnersUp.front();
  EXPECT_EQ(second.archetype, "reduction");
  const auto against = std::ranges::find(second.evidence, "matrix_product", &Evidence::id);
  ASSERT_NE(against, second.evidence.end());
  EXPECT_LT(against->weight, 0);
  EXPECT_EQ(against->range.line, 4);
}

} // namespace
} // namespace tilescope::patterns
