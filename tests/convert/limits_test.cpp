#include "core/convert/converter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace tilescope {
namespace {

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int at = 0; at < count; ++at) all += text;
  return all;
}

std::string chainOfCalls(int length) {
  std::string text = "__device__ float f0(float x) { return x; }";
  for (int at = 1; at <= length; ++at)
    text += fmt::format("__device__ float f{}(float x) {{ return f{}(x); }}", at, at - 1);
  return text;
}

/// Each function calls the one before it twice.
std::string doublingCalls(int levels) {
  std::string text = "__device__ float f0(float x) { return x * x + 1; }";
  for (int at = 1; at <= levels; ++at)
    text += fmt::format("__device__ float f{0}(float x) {{ return f{1}(f{1}(x)); }}", at, at - 1);
  return text;
}

Conversion inspected(std::string_view body, std::string_view declarations = "", std::string_view launch = "") {
  static Converter converter;
  ConvertOptions options{.inspect = true};
  if (!launch.empty()) options.launch = sim::parseLaunchFile(std::string(launch), {}).value();
  const std::string text =
      fmt::format("{}__global__ void k(int* v, int n) {{ int i = threadIdx.x;\n{}\n}}", declarations, body);
  return converter.convert({text, "a.cu"}, options);
}

const auto hasE105 = testing::Contains(testing::Field(&Diagnostic::code, "E105"));

TEST(Limits, AreAnsweredWithE105AndSpareTheOtherKernels) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", repeated("if (*v > 0) ", 600) + "++*v;"},
      {"", repeated("for (int i = 0; i < *v; ++i) ", 24) + "++*v;"},
      {"template <int N> __device__ int f() { if constexpr (N == 0) return 0; else return f<N - 1>(); }",
       "*v = f<2000>();"},
      {chainOfCalls(300), "*v = f300(*v);"},
      {doublingCalls(16), "*v = f16(*v);"},
      {"", "float big[300000000]; big[int(*v)] = 1; *v = big[7];"},
      {"struct Wide { float parts[5000]; };", "*(Wide*)v = ((Wide*)v)[1];"}};
  Converter converter;
  for (const auto& [declarations, body] : cases) {
    const std::string text = fmt::format(
        "__global__ void fine(float* v) {{ *v = 1; }}\n{}\n__global__ void k(float* v) {{ {} }}", declarations, body);
    const Conversion conversion = converter.convert({text, "a.cu"}, {.check = false});
    EXPECT_THAT(conversion.allDiagnostics(), hasE105) << body.substr(0, 60);
    EXPECT_THAT(conversion.code, testing::HasSubstr("def launch_fine")) << body.substr(0, 60);
  }
}

TEST(Limits, AnEndlessLoopIsNamedWithoutALaunchFile) {
  for (const char* body : {"while (true) for (int j = 0; j < 4; ++j) v[i] += j;", "while (i < n + 999) v[i] += 1;",
                           "for (int s = 128; s >= 0; s >>= 1) { v[i] += s; __syncthreads(); }"}) {
    const std::vector<Diagnostic> found = inspected(body).allDiagnostics();
    ASSERT_THAT(found, hasE105) << body;
    EXPECT_EQ(firstError(found)->range.line, 2) << body;
  }
}

TEST(Limits, ALongLoopIsNoErrorOnAnInferredLaunch) {
  for (const char* body : {"for (int j = 0; j < 90000000; ++j) for (int s = 1; s < 32; s *= 2) v[i] += s;",
                           "for (int j = 0;; ++j) { v[i] += j; if (j > 90000000) break; }",
                           "do { for (int j = 0; j < 90000000; ++j) v[i] += j; } while (n == -7);"}) {
    const Conversion conversion = inspected(body);
    EXPECT_FALSE(conversion.hasErrors()) << body;
    EXPECT_THAT(conversion.kernels.at(0).verdictDetail, testing::HasSubstr("exceeded its limit")) << body;
  }
}

TEST(Limits, AnEndlessLoopEndsWithItsBlockOnAGivenLaunch) {
  const std::vector<Diagnostic> found =
      inspected("while (v[i] != 0) v[i] |= n;", "",
                R"({"grid": [1], "block": [32], "args": {"n": 1, "v": {"count": 32, "uniform": [1, 9]}}})")
          .allDiagnostics();
  ASSERT_THAT(found, hasE105);
  EXPECT_THAT(firstError(found)->message, testing::HasSubstr("steps in one block"));
}

TEST(Limits, LargeVariablesConvertWithoutACheck) {
  for (const auto& [declarations, body] : {std::pair("", "int all[100000] = {}; all[v[i] & 1023] = n; v[i] = all[5];"),
                                           std::pair("__device__ int all[250000000];", "v[i] = all[i];")}) {
    const Conversion conversion = inspected(body, declarations);
    EXPECT_THAT(conversion.code, testing::HasSubstr("def launch_k")) << body;
    EXPECT_EQ(conversion.kernels.at(0).verdict, sim::Verdict::NotChecked) << body;
  }
}

TEST(Limits, HundredsOfLoopsKeepTheFaithfulForm) {
  const Conversion conversion =
      inspected("int a = 0;" + repeated("for (int j = 0; j < n; ++j) a += v[j];", 300) + "v[n + i] = a;");
  EXPECT_EQ(conversion.kernels.at(0).form, Form::Faithful);
  EXPECT_EQ(conversion.kernels.at(0).verdict, sim::Verdict::Matches);
}

TEST(Limits, HoldForTheSizeOfAFile) {
  const Conversion conversion = Converter().convert({std::string((16 << 20) + 1, ' '), "a.cu"});
  EXPECT_EQ(conversion.diagnostics.at(0).code, "E105");
}

} // namespace
} // namespace tilescope
