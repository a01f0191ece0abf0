// Kernels whose meaning depends on macros that their build or a missing include decides.
#include "core/base/walk.h"
#include "tests/frontend/running.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using frontend::SourceKernel;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string usesValue = "\n__global__ void k(float* out) { *out = VALUE; }\n";
const std::string defaultValue = "\n#ifndef VALUE\n#define VALUE 1\n#endif" + usesValue;

SourceKernel firstKernel(const std::string& source, const MacroOptions& macros = {}) {
  return parse({.text = source, .path = "k.cu", .macros = macros}).kernels.at(0);
}

std::vector<std::string> undecidedAfter(const std::string& header, const std::string& code,
                                        const MacroOptions& macros = {}) {
  const SourceKernel kernel = firstKernel("#include <" + header + ">\n" + code, macros);
  EXPECT_TRUE(kernel.kernel) << kernel.diagnostics.at(0).message;
  EXPECT_EQ(kernel.diagnostics.size(), kernel.undecidedMacros.size());
  return kernel.undecidedMacros;
}

std::vector<std::string> undecidedIn(const std::string& code) { return undecidedAfter("config.h", code); }

std::string refusalOf(const std::string& source, const MacroOptions& macros = {}) {
  const SourceKernel kernel = firstKernel(source, macros);
  if (kernel.diagnostics.empty()) return "";
  const Diagnostic& why = kernel.diagnostics.front();
  return why.code + " at line " + std::to_string(why.range.line) + ": " + why.message + ". " + why.workaround;
}

TEST(MissingInclude, RefusesADefaultUntilAnOptionSettlesIt) {
  EXPECT_THAT(refusalOf("#include \"config.h\"" + defaultValue),
              AllOf(HasSubstr("E106 at line 2"), HasSubstr("'config.h'"), HasSubstr("-I"), HasSubstr("-D VALUE="),
                    HasSubstr("-U VALUE")));
  EXPECT_THAT(undecidedIn(defaultValue), ElementsAre("VALUE"));
  EXPECT_THAT(undecidedAfter("config.h", defaultValue, {.defines = {"VALUE=2"}}), IsEmpty());
  EXPECT_THAT(undecidedAfter("config.h", defaultValue, {.undefines = {"VALUE"}}), IsEmpty());
  EXPECT_THAT(undecidedIn("#undef VALUE" + defaultValue), IsEmpty());
}

TEST(MissingInclude, DecidesThroughEveryKindOfTest) {
  for (const char* test :
       {"#ifdef A", "#if defined(A)", "#if A > 1", "#if 0\n#elif A", "#if 0\n#elifdef A", "#define B A\n#if B",
        "#if __CUDA_ARCH__ > 700 && !defined A", "#ifdef A\n#define B 1\n#else\n#define B 2\n#endif\n#if B == 1",
        "#ifdef A\n#define B\n#endif\n#if defined(B) && !defined(_WIN32)"})
    EXPECT_THAT(undecidedAfter("config.h",
                               "__global__ void k(int* out) {\n" + std::string(test) + "\n*out = 1;\n#endif\n}",
                               {.undefines = {"B"}}),
                ElementsAre("A"))
        << test;
}

TEST(MissingInclude, DecidesThroughWhatTheKernelUses) {
  for (const char* code : {"#ifdef A\nconstexpr int VALUE = 2;\n#else\nconstexpr int VALUE = 1;\n#endif",
                           "#ifndef A\ntypedef float Real;\n#endif\n#define VALUE Real(1)",
                           "#ifndef A\n#define A 4\n#endif\nstruct S { int a[A]; };\n#define VALUE sizeof(S)",
                           "#ifndef A\n#define A 1\n#endif\n#define VALUE (A + 1)",
                           "struct S { int a;\n#ifdef A\nint b;\n#endif\n};\n#define VALUE sizeof(S)",
                           "__device__ int f() {\n#ifdef A\nreturn 1;\n#endif\nreturn 2; }\n#define VALUE f()",
                           "#define VALUE 1\n#ifdef A\n#undef VALUE\n#define VALUE 2\n#endif",
                           "#ifdef A\n#define expf exp2f\n#endif\n#define VALUE expf(1)",
                           "#ifndef A\n#define A(x) (x)\n#endif\n#define VALUE A(1)"})
    EXPECT_THAT(undecidedIn(code + usesValue), ElementsAre("A")) << code;
  EXPECT_THAT(undecidedIn("#define VALUE 1\n#ifdef A" + usesValue + "#else" + usesValue + "#endif"), ElementsAre("A"));
}

TEST(MissingInclude, DoesNotStopAKernelThatItCannotChange) {
  for (const char* code :
       {"#ifndef K_H\n#define K_H\nconstexpr int VALUE = 1;\n#endif",
        "#ifndef K_H\n#define K_H 1\n#define VALUE 1\n#endif",
        "#ifndef HOST_ONLY\n#define HOST_ONLY 3\n#endif\nint host() { return HOST_ONLY; }\n#define VALUE 1",
        "struct S { int a; void print() {\n#ifdef VERBOSE\n++a;\n#endif\n} };\n#define VALUE sizeof(S)",
        "#if defined(_WIN32) || defined(__HIPCC__) || defined(USE_ROCM)\n#define VALUE 2\n#else\n#define VALUE "
        "1\n#endif",
        "#ifndef MAX\n#define MAX(a, b) (a > b ? a : b)\n#endif\n#define VALUE MAX(1, 2)",
        "#ifndef BOTH\n#define BOTH __host__ __device__\n#endif\nBOTH int f() { return 1; }\n#define VALUE f()",
        "__device__ int f(int n = 4) {\n#ifdef UNROLL\n#pragma unroll\n#endif\nwhile (--n); return n; }\n#define VALUE "
        "f()",
        "#ifdef A\n#define VALUE 2\n#endif\n#undef VALUE\n#define VALUE 1"})
    EXPECT_THAT(undecidedIn(code + usesValue), IsEmpty()) << code;
  EXPECT_THAT(undecidedIn("#ifdef CPU_ONLY\nvoid host();\n#else\n#define VALUE 1" + usesValue + "#endif"), IsEmpty());
  EXPECT_THAT(firstKernel(defaultValue + "#include \"config.h\"").diagnostics, IsEmpty());
}

TEST(MissingInclude, DecidesNothingInAConditionThatIsSettledWithoutIt) {
  const auto undecidedBy = [](const std::string& condition) {
    return undecidedIn("__global__ void k(int* out) {\n#if " + condition + "\n*out = 1;\n#endif\n}");
  };
  for (const char* condition : {"defined(_WIN32) && defined(A)", "A > 1 && \\\n !defined __CUDA_ARCH__ // host",
                                "defined A || (defined(__CUDACC__) && !0)", "0 && defined(A)"})
    EXPECT_THAT(undecidedBy(condition), IsEmpty()) << condition;
  for (const char* condition : {"defined(_WIN32) || defined(A)", "defined(_WIN32) && 1 || A", "!defined(_WIN32) == A",
                                "defined(_WIN32) && 1 ? 0 : A", "(0) + (A)"})
    EXPECT_THAT(undecidedBy(condition), ElementsAre("A")) << condition;
}

TEST(MissingInclude, MayBeOneThatIsOnlyLookedFor) {
  EXPECT_THAT(
      firstKernel("#if __has_include(\"config.h\")\n#include \"config.h\"\n#endif" + defaultValue).undecidedMacros,
      ElementsAre("VALUE"));
}

TEST(MissingInclude, OfAKnownLibraryDecidesOnlyThatLibrarysMacros) {
  for (const char* header : {"stdio.h", "thread", "sys/stat.h", "thrust/sort.h", "helper_cuda.h", "torch/extension.h"})
    EXPECT_THAT(undecidedAfter(header, defaultValue), IsEmpty()) << header;
  EXPECT_THAT(undecidedAfter("torch/extension.h", "#if TORCH_VERSION_MAJOR < 2\n#define VALUE 1\n#endif" + usesValue),
              ElementsAre("TORCH_VERSION_MAJOR"));
}

TEST(ErrorDirective, RefusesWithItsText) {
  const std::string source = "#ifndef MODE\n#error \"build with -DMODE=1\"\n#endif\n#define VALUE 1" + usesValue;
  EXPECT_THAT(refusalOf(source), HasSubstr("E103 at line 2: #error \"build with -DMODE=1\""));
  EXPECT_THAT(refusalOf("#include <thrust/sort.h>\n" + source), HasSubstr("#error"));
  EXPECT_EQ(refusalOf(source, {.defines = {"MODE=1"}}), "");
  // The missing include is what would have defined it.
  EXPECT_EQ(refusalOf("#include \"config.h\"\n" + source), "");
}

TEST(ErrorDirective, AFailedStaticAssertionIsOneToo) {
  const std::string source = "static_assert(VALUE % 32 == 0, \"whole warps\");" + usesValue;
  EXPECT_THAT(refusalOf(source, {.defines = {"VALUE=48"}}),
              AllOf(HasSubstr("E103 at line 1"), HasSubstr("whole warps")));
  EXPECT_EQ(refusalOf(source, {.defines = {"VALUE=64"}}), "");
}

TEST(CertainFailure, IsRefusedWithTheMacroThatWouldAvoidIt) {
  const auto with = [](const std::string& ending) {
    return "__device__ int narrow(float x) {\n#ifdef NARROW\nreturn x;\n#endif\n" + ending +
           "}\n__global__ void k(int* out, int n) { if (threadIdx.x < n) *out = narrow(n); }";
  };
  for (const char* ending : {"assert(false); return 0;", "__builtin_unreachable();", "__trap(); return 0;", ""}) {
    EXPECT_THAT(refusalOf(with(ending)), AllOf(HasSubstr("E107 at line 5"), HasSubstr("'NARROW'"))) << ending;
    EXPECT_EQ(refusalOf(with(ending), {.defines = {"NARROW"}}), "") << ending;
  }
  EXPECT_THAT(
      refusalOf("__global__ void k(int* out) {\n#if __CUDA_ARCH__ >= 1000\n*out = 1;\n#else\n__trap();\n#endif\n}"),
      AllOf(HasSubstr("E107"), HasSubstr("--arch")));
}

TEST(CertainFailure, IsNotOneThatDependsOnTheData) {
  for (const char* body : {"if (n < 0) assert(false); *out = 1;", "if (*out < 0) __trap();",
                           "if (n < 0) { *out = 1; __trap(); }", "while (n--) __trap(); *out = 1;", "noResult(out);"})
    EXPECT_EQ(refusalOf("__device__ int noResult(int* out) { *out = 1; }\n__global__ void k(int* out, int n) {" +
                        std::string(body) + "}"),
              "")
        << body;
  const simt::Kernel kernel =
      kernelFrom("__global__ void k(int* a, int n) { if (n < 0) __builtin_unreachable(); *a = n; }");
  walk(kernel.region, [](const simt::Op& op) { EXPECT_TRUE(op.regions.empty()); });
}

TEST(ToolkitMacros, ComeWithTheirHeaders) {
  const std::string source = "\n#if CUDA_VERSION >= 11000\n#define VALUE 2\n#endif" + defaultValue;
  const sim::Launch launch{.arguments = {bufferOf<float>({0})}};
  EXPECT_THAT(run<float>(source, launch), ElementsAre(1));
  EXPECT_THAT(run<float>("#include <cuda.h>" + source, launch), ElementsAre(2));
  EXPECT_THAT(run<float>("#define VALUE FLT_EPSILON" + usesValue, launch), ElementsAre(0x1p-23F));
  EXPECT_THAT(
      run<float>("#include <cfloat>\n#ifndef FLT_EPSILON\n#define FLT_EPSILON 1\n#endif\n#define VALUE FLT_EPSILON" +
                     usesValue,
                 launch),
      ElementsAre(0x1p-23F));
}

} // namespace
} // namespace tilescope::test
