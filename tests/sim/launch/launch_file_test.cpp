#include "core/os/files.h"
#include "core/sim/launch/size_expression.h"
#include "tests/sim/support.h"

namespace tilescope::sim {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;
using testing::SizeIs;

constexpr const char* source = R"(__constant__ int table[3] = {4, 5, 6};
__global__ void k(float* x, const short* maybe, int n, unsigned long long key, double a, bool on) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && on) x[i] += a * table[i % 3] + (maybe ? maybe[i] : key % 5);
})";

TEST(SizeExpression, ComputesAsPythonDoes) {
  const auto value = [](const std::string& text) { return evaluateSize(text, {{"n", 10}, {"n2", -7}}, "size"); };
  EXPECT_EQ(value(" 1 + 2 * (n - 3) "), 15);
  EXPECT_EQ(value("n - 4 - 3 + 100 / n / 2"), 8);
  EXPECT_EQ(value("cdiv(n, 4) + min(n, 2) * max(n2, 5)"), 13);
  EXPECT_EQ(value("-(n2 / 2) * 10 + n2 % 4"), 41);
  for (const char* bad : {"", "n +", "(n", "n n", "m", "1.5", "n / 0", "n2", "sqrt(n)", "99999999999 * 99999999999"})
    EXPECT_THROW(value(bad), BadLaunchFile) << bad;
  EXPECT_THROW(value(std::string(100'000, '(')), BadLaunchFile);
}

TEST(LaunchFile, GivesWhatItSays) {
  const Simulated result(source, R"json({"format": 1, "grid": ["cdiv(n, 4)"], "block": "n - 6", "args": {"n": 10,
    "x": {"count": "n + 1", "fill": 0.5}, "maybe": null, "key": 18446744073709551613, "a": 2, "on": true,
    "table": [1, 2]}})json");
  EXPECT_EQ(result.after.grid, (Dim3{3, 1, 1}));
  EXPECT_EQ(result.after.block, (Dim3{4, 1, 1}));
  EXPECT_THAT(result.array<float>("x"), ElementsAre(5.5, 7.5, 15.5, 5.5, 7.5, 15.5, 5.5, 7.5, 15.5, 5.5, 0.5));
}

TEST(LaunchFile, DrawsUniformValuesFromItsSeed) {
  const auto drawn = [](const std::string& seed) {
    return Simulated(source, R"({"args": {"n": 9, "maybe": {"count": 99, "uniform": [-2, 1]}}, "seed": )" + seed + "}")
        .array<int16_t>("maybe");
  };
  const std::vector<int16_t> values = drawn("1");
  EXPECT_THAT(values, AllOf(SizeIs(99), Each(AllOf(Ge(-2), Le(1))), testing::Contains(-2), testing::Contains(1)));
  EXPECT_EQ(values, drawn("1"));
  EXPECT_NE(values, drawn("2"));
}

TEST(LaunchFile, GivesEachElementWhatItsRuleSays) {
  const auto made = [](const std::string& rule) {
    return Simulated(source, R"({"args": {"n": 3, "maybe": {"count": 7, "rule": ")" + rule + "\"}}}")
        .array<int16_t>("maybe");
  };
  EXPECT_THAT(made("(i - 2) % n * 10 + (i - 2) / n"), ElementsAre(9, 19, 0, 10, 20, 1, 11));
  EXPECT_THAT(made("min(cdiv(i, 2), 2) - max(i, 5)"), ElementsAre(-5, -4, -4, -3, -3, -3, -4));
  EXPECT_THAT(made("n"), Each(3));
  EXPECT_TRUE(std::ranges::is_sorted(made("i * 9 + random(9)")));
  EXPECT_THAT(made("random(1000) - random(1000)"), testing::Not(Each(0)));
  for (const char* bad : {"n / i", "i % (i + 1)", "i % 0", "random(i)", "random(0)", "j", "key"})
    EXPECT_THROW(compileRule(bad, {{"n", 3}}, "rule"), BadLaunchFile) << bad;
  EXPECT_THROW(evaluateSize("i", {}, "size"), BadLaunchFile);
}

TEST(LaunchFile, NamesEachMistake) {
  const simt::Kernel kernel = test::kernelFrom(source);
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"{\n\"grid\": }", "line 2"},
      {"[]", "a launch file must be a JSON object"},
      {std::string(100'000, '['), "nested more than"},
      {R"({"format": 2})", "format must be 1, not 2"},
      {R"({"gird": 1})", "unknown key \"gird\"; the valid keys are format, kernel, grid"},
      {R"({"grid": [1, 1, 1, 1]})", "grid must have one to three sizes"},
      {R"({"grid": -1})", "grid: -1 is not an integer from 0"},
      {R"({"grid": [1, 70000]})", "the limit is 65535"},
      {R"({"grid": "m"})", "m is not an integer argument"},
      {R"({"block": [64, 32]})", "block must have 1 to 1024 threads"},
      {R"({"args": {"m": 1}})", "args.m: the kernel has no such parameter; its parameters are x, maybe, n"},
      {R"({"args": {"n": 2147483648}})", "args.n: 2147483648 is not an integer from -2147483648 to 2147483647"},
      {R"({"args": {"n": 1.5}})", "args.n: 1.5 is not an integer"},
      {R"({"args": {"n": "ten"}})", "args.n must be a number, not \"ten\""},
      {R"({"args": {"key": -1}})", "args.key: -1 is not an integer from 0"},
      {R"({"args": {"n": [1]}})", "args.n is a scalar"},
      {R"({"args": {"x": 1}})", "args.x is a pointer"},
      {R"({"args": {"x": [1e39]}})", "too large for float"},
      {R"({"args": {"x": {"fill": 1, "values": [1]}}})", "only one of"},
      {R"({"args": {"x": {"uniform": [1, 0]}}})", "args.x.uniform must be [low, high]"},
      {R"({"args": {"x": {"values": [1], "count": 2}}})", "args.x.count is 2, but the array has 1"},
      {R"({"args": {"x": {"count": 1e12}}})", "exceed the limit"},
      {R"({"args": {"x": {"file": "absent.npy"}}})", "absent.npy: No such file"},
      {R"({"args": {"table": [1, 2, 3, 4]}})", "args.table has 16 bytes, but is declared with 12"}};
  for (const auto& [json, message] : mistakes) {
    const auto launch = launchFrom(kernel, json);
    ASSERT_FALSE(launch) << json;
    EXPECT_EQ(launch.error().kind, LaunchError::Kind::BadFile) << json;
    EXPECT_THAT(launch.error().message, HasSubstr(message));
  }
}

TEST(LaunchFile, GivesEachListedKernelWhatTheTopOfTheFileSays) {
  const auto file = parseLaunchFile(R"({"block": ["n"], "seed": 3, "args": {"n": 64, "m": 5}, "kernels": [
      {"kernel": "ops::fill<1, int>", "grid": 2},
      {"kernel": "fill", "args": {"n": 32}},
      {"kernel": "copy", "block": 8}]})",
                                    "");
  ASSERT_TRUE(file) << file.error();
  EXPECT_THAT(kernelsNamedIn(*file), ElementsAre("ops::fill<1, int>", "fill", "copy"));
  const LaunchFile& plain = file->kernels[1];
  EXPECT_EQ(plain.block, (Dim3{32, 1, 1}));
  EXPECT_EQ(plain.scalars, (std::map<std::string, Number>{{"m", int64_t{5}}, {"n", int64_t{32}}}));
  EXPECT_EQ(plain.seed, 3);
  EXPECT_THAT(plain.grid, SizeIs(0));
  EXPECT_EQ(withLine(plain.lines, "args.n: wrong"), "line 3: args.n: wrong");
  EXPECT_EQ(withLine(plain.lines, "args.m: wrong"), "line 1: args.m: wrong");
  EXPECT_EQ(launchOfKernel(*file, "fill<1,int>")->block, (Dim3{64, 1, 1}));
  EXPECT_EQ(launchOfKernel(*file, "fill<2, int>"), &plain);
  EXPECT_EQ(launchOfKernel(*file, "copy")->block, (Dim3{8, 1, 1}));
  EXPECT_EQ(launchOfKernel(*file, "refill"), nullptr);
}

TEST(LaunchFile, NamesEachMistakeInAListOfKernels) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {R"({"kernels": {"a": {}}})", "kernels must be a list of launches"},
      {R"({"kernels": []})", "kernels must list at least one kernel"},
      {R"({"kernel": "a", "kernels": [{"kernel": "b"}]})", "kernel cannot be given beside kernels"},
      {R"({"kernels": [{"grid": 1}]})", "kernels[0] must be an object whose \"kernel\" names a kernel"},
      {R"({"kernels": [{"kernel": "a", "gird": 1}]})", "kernels[0].gird: unknown key"},
      {R"({"args": 1, "kernels": [{"kernel": "a"}]})", "args must be an object"},
      {"{\"kernels\": [{\"kernel\": \"a\"},\n{\"kernel\": \"a\"}]}", "line 2: kernels[1]: the kernel 'a' is already"},
      {"{\"block\": 1, \"kernels\": [{\"kernel\": \"a\",\n\"block\": 2000}]}", "line 2: block must have 1 to 1024"}};
  for (const auto& [json, message] : mistakes) {
    const auto file = parseLaunchFile(json, "");
    ASSERT_FALSE(file) << json;
    EXPECT_THAT(file.error(), HasSubstr(message));
  }
}

TEST(LaunchFile, ReadsBackAsItWasWritten) {
  const TemporaryFolder folder;
  for (const std::string a : {"0.1", "\"-inf\"", "-0.0"}) {
    const Simulated result(source, R"({"args": {"maybe": null, "key": 18446744073709551615, "a": )" + a + "}}");
    auto files = arrayFilesOf(result.kernel.parameters, result.before);
    files["launch.json"] = formatLaunchFile("k", result.kernel.parameters, result.before);
    for (const auto& [name, contents] : files) ASSERT_TRUE(os::replaceFile(folder.path + "/" + name, contents));
    const LaunchFile file = readLaunchFile(folder.path + "/launch.json").value();
    EXPECT_EQ(file.kernel, "k");
    EXPECT_TRUE(inferLaunch(result.kernel, {*file.block, file}).value() == result.before) << a;
  }
}

TEST(LaunchFile, IsFoundBesideItsSource) {
  const TemporaryFolder folder;
  ASSERT_TRUE(os::replaceFile(folder.path + "/a.b.launch.json", "{}"));
  EXPECT_EQ(launchFileBeside(folder.path + "/a.b.cu"), folder.path + "/a.b.launch.json");
  EXPECT_EQ(launchFileBeside(folder.path + "/a.cu"), std::nullopt);
}

} // namespace
} // namespace tilescope::sim
