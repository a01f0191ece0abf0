// A converter that picked a stored kernel by its looks would pass every case, and fail here.

#include "core/sim/simt/simt_simulator.h"
#include "tests/case_support/cases.h"
#include "tests/trial/trial.h"

#include <gtest/gtest.h>
#include <regex>

namespace tilescope {
namespace {

struct Mutant {
  std::string source;
  std::string change;
};

/// What an operator or a constant becomes. Functions that stand for operators count too.
std::vector<std::string> changesOf(const std::string& token) {
  static const std::map<std::string, std::vector<std::string>> replacements{
      {"+", {"-", "|"}},
      {"-", {"+"}},
      {"*", {"+", "/"}},
      {"/", {"*", "%"}},
      {"%", {"/"}},
      {"<", {"<=", ">"}},
      {">", {">=", "<"}},
      {">=", {">", "<"}},
      {"==", {"!="}},
      {"!=", {"=="}},
      {"&&", {"||"}},
      {"||", {"&&"}},
      {"&", {"|"}},
      {"=", {"+="}},
      {"+=", {"-=", "="}},
      {"*=", {"+=", "-="}},
      {"/=", {">>="}},
      {">>=", {"-="}},
      {"++", {"--"}},
      {"min", {"max"}},
      {"fmaxf", {"fminf"}},
      {"expf", {"exp2f"}},
      {"roundf", {"floorf"}},
      {"INFINITY", {"1.0f"}},
      {"__shfl_xor_sync", {"__shfl_down_sync"}},
  };
  if (const auto found = replacements.find(token); found != replacements.end()) return found->second;
  if (std::isdigit(token[0]) == 0) return {};
  if (token.starts_with("0x")) return {"0x7" + token.substr(3)};
  if (token.find('.') != std::string::npos) return {"1" + token.substr(token.find('.'))};
  const int number = std::stoi(token);
  return {std::to_string(number + 1), std::to_string(number > 1 ? number / 2 : number - 1)};
}

std::vector<Mutant> mutantsOf(const std::string& source) {
  const std::regex tokens(R"(//.*|#.*|\d[\w.]*|\w+|>>=|\+\+|&&|\|\||[-+*/%<>=!&]=?)");
  std::vector<Mutant> mutants;
  for (std::sregex_iterator token(source.begin(), source.end(), tokens), end; token != end; ++token)
    for (const std::string& change : changesOf(token->str())) {
      const auto at = static_cast<size_t>(token->position());
      const size_t line = source.rfind('\n', at) + 1;
      const std::string text = std::string(source).replace(at, token->length(), " " + change + " ");
      mutants.push_back({text, token->str() + " changed in: " + text.substr(line, text.find('\n', at) - line)});
    }
  return mutants;
}

bool sameBuffers(const sim::Launch& a, const sim::Launch& b) {
  return std::ranges::equal(a.arguments, b.arguments, {}, &sim::Argument::memory, &sim::Argument::memory);
}

class Mutants : public testing::TestWithParam<std::string> {};

TEST_P(Mutants, ChangeTheConversionAsTheyChangeTheSource) {
  const cases::Case original = cases::loadCase(GetParam());
  const simt::Kernel unchanged = cases::kernelOf(original);
  sim::Launch usual = cases::launchOf(original, unchanged);
  const int64_t stepLimit = 40 * sim::runThreads(unchanged, usual).steps;

  frontend::Frontend frontend;
  int valid = 0;
  int changed = 0;
  for (const Mutant& mutant : mutantsOf(original.source)) {
    SCOPED_TRACE(mutant.change);
    const auto kernel = parseOnlyKernel(frontend, mutant.source);
    if (!kernel) {
      EXPECT_FALSE(kernel.error().starts_with("E102") || kernel.error().starts_with("E500")) << kernel.error();
      continue;
    }
    auto after = sim::inferLaunch(*kernel, {original.launchFile.block.value(), original.launchFile});
    if (!after || !sim::runThreads(*kernel, *after, {.maxSteps = stepLimit, .stopAtRace = true}).finished()) continue;
    ++valid;
    changed += sameBuffers(*after, usual) ? 0 : 1;
    for (const Form form : bothForms) {
      const Trial trial = runTrial(kernel, original.launchFile, form);
      EXPECT_TRUE(trial.outcome == Trial::Outcome::Matches || trial.agreesIdly()) << trial.describe(form);
    }
  }
  std::cout << valid << " valid mutants, of which " << changed << " change the results\n";
  EXPECT_GE(changed, 2);
  EXPECT_GE(2 * changed, valid);
}

INSTANTIATE_TEST_SUITE_P(Cases, Mutants, testing::ValuesIn(test::caseNames()),
                         [](const auto& info) { return info.param; });

} // namespace
} // namespace tilescope
