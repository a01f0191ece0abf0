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

TEST(Limits, AreAnsweredWithE105AndSpareTheOtherKernels) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", repeated("if (*v > 0) ", 600) + "++*v;"},
      {"", repeated("for (int i = 0; i < *v; ++i) ", 24) + "++*v;"},
      {"template <int N> __device__ int f() { if constexpr (N == 0) return 0; else return f<N - 1>(); }",
       "*v = f<2000>();"},
      {chainOfCalls(300), "*v = f300(*v);"},
      {"", "float big[300000000]; big[int(*v)] = 1; *v = big[7];"},
      {"struct Wide { float parts[5000]; };", "*(Wide*)v = ((Wide*)v)[1];"}};
  Converter converter;
  for (const auto& [declarations, body] : cases) {
    const std::string text = fmt::format(
        "__global__ void fine(float* v) {{ *v = 1; }}\n{}\n__global__ void k(float* v) {{ {} }}", declarations, body);
    const Conversion conversion = converter.convert({text, "a.cu"}, {.check = false});
    EXPECT_THAT(conversion.allDiagnostics(), testing::Contains(testing::Field(&Diagnostic::code, "E105")))
        << body.substr(0, 60);
    EXPECT_THAT(conversion.code, testing::HasSubstr("def launch_fine")) << body.substr(0, 60);
  }
}

TEST(Limits, HoldForTheSizeOfAFile) {
  const Conversion conversion = Converter().convert({std::string((16 << 20) + 1, ' '), "a.cu"});
  EXPECT_EQ(conversion.diagnostics.at(0).code, "E105");
}

} // namespace
} // namespace tilescope
