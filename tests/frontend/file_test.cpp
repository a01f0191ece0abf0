// Whole files: includes, host code, instantiations and launch sites.
#include "tests/support/sources.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sys/stat.h>

namespace tilescope::test {
namespace {

using frontend::LaunchSite;
using frontend::ParsedFile;
using testing::ElementsAre;

std::vector<std::string> codesOf(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> codes(diagnostics.size());
  std::ranges::transform(diagnostics, codes.begin(), &Diagnostic::code);
  return codes;
}

std::vector<std::string> convertedIn(const ParsedFile& file) {
  std::vector<std::string> names;
  for (const auto& kernel : file.kernels)
    if (kernel.kernel) names.push_back(kernel.name + "<" + kernel.instantiation + ">");
  return names;
}

TEST(File, MissingIncludesAndHostErrorsAreNotes) {
  const ParsedFile file = parseSource(R"(#include <vector>
    #include "absent.h"
    Widget make() { std::vector<int> v; return v; }
    namespace ns { template <int N> __global__ void k(half* a) { *a = N; } }
    using namespace ns;
    extern "C" __global__ void plain() {}
    int main() { Buffer b; k<4><<<1, 32>>>(b.data()); })");
  EXPECT_THAT(convertedIn(file), ElementsAre("k<4>", "plain<>"));
  EXPECT_THAT(codesOf(file.diagnostics), ElementsAre("I101", "I100"));
  EXPECT_EQ(file.diagnostics[0].range.line, 2);
}

TEST(File, HostCodeMayAllocateAndDelete) {
  const ParsedFile file = parseSource(R"(struct Timer { virtual ~Timer() {} };
    void host(int* one) { delete one; delete[] new float[3]; delete new Timer; }
    __global__ void k() {})");
  EXPECT_THAT(convertedIn(file), ElementsAre("k<>"));
  EXPECT_TRUE(file.diagnostics.empty());
}

TEST(File, IncludesAreFoundBesideTheFileAndInFolders) {
  const std::filesystem::path folder = testing::TempDir() + "tilescope includes " + std::to_string(getpid());
  std::filesystem::create_directories(folder / "include");
  std::ofstream(folder / "beside.h") << "__device__ int one() { return 1; }";
  std::ofstream(folder / "include/far.h") << "__global__ void far(int* a) { *a = one() + x + T; }";
  ASSERT_EQ(mkfifo((folder / "pipe.h").c_str(), S_IRWXU), 0);
  const ParsedFile file = parse({.text = "#include \"beside.h\"\n#include \"pipe.h\"\n#include <far.h>",
                                 .path = folder / "unsaved.cu",
                                 .includeFolders = {folder / "include"},
                                 .macros = {.defines = {"x=2", "T"}}});
  std::filesystem::remove_all(folder);
  EXPECT_THAT(convertedIn(file), ElementsAre("far<>"));
  EXPECT_EQ(file.files.at(file.kernels.at(0).range.file), folder / "include/far.h");
}

TEST(File, TemplatesAreInstantiatedOnRequest) {
  const ParsedFile file = parse({.text = "template <int N, class T = int> __global__ void k(T* a) { *a = N; } // \\",
                                 .instantiations = {"k<64,float>", "k<nonsense>", "k<2>"}});
  EXPECT_THAT(convertedIn(file), ElementsAre("k<64, float>", "k<2, int>"));
  EXPECT_THAT(codesOf(file.diagnostics), ElementsAre("E104"));
}

TEST(File, LaunchesThatClangDropsStillInstantiate) {
  const ParsedFile file = parseSource(R"(template <class T, int N> __global__ void k(T* a) { *a = N; }
    template <class T> void host(T* a) { Timer timer; int n = unknown(); k<T, 2 * 4><<<timer.grid, n>>>(a); }
    int main() { host<float>(0); host<short>(0); k<int, 1><<<1, 1>>>(0); k<int, 2><<<unknown, 1>>>(0); })");
  EXPECT_THAT(convertedIn(file), testing::UnorderedElementsAre("k<float, 8>", "k<short, 8>", "k<int, 1>", "k<int, 2>"));
}

TEST(File, AlignmentMayFollowAMemorySpace) {
  const ParsedFile file = parseSource(R"(__constant__ alignas(16) float c[4];
    __global__ void k(float* a) { __shared__ alignas(float4) float s[8][4]; s[0][0] = c[0]; *a = s[0][0]; })");
  EXPECT_THAT(file.kernels.at(0).sharedShapes, ElementsAre(ElementsAre(8, 4)));
  EXPECT_THAT(codesOf(file.diagnostics), ElementsAre());
}

TEST(File, TextNeedNotBeAscii) {
  const ParsedFile file = parseSource("// \xe9\xff\n__global__ void größe(int* π, int $n) { *π = $n; }");
  EXPECT_THAT(convertedIn(file), ElementsAre("größe<>"));
}

std::vector<LaunchSite> sitesIn(const std::string& host) {
  return parseSource("__global__ void k(int n, float f) {}\nvoid change(int&);\nvoid host(int n, bool c) {\n" + host +
                     "\n}")
      .kernels.at(0)
      .launchSites;
}

std::optional<Dim3> blockAfter(const std::string& host) { return sitesIn(host + "k<<<1, b>>>(n, 0);").at(0).block; }

TEST(LaunchSites, ConstantsAreFollowedThroughVariables) {
  EXPECT_EQ(blockAfter("int b = 256;"), (Dim3{256, 1, 1}));
  EXPECT_EQ(blockAfter("int w = 32; dim3 b(w, 256 / w);"), (Dim3{32, 8, 1}));
  EXPECT_EQ(blockAfter("dim3 b; b.x = 16; b.z = 2;"), (Dim3{16, 1, 2}));
  EXPECT_EQ(blockAfter("dim3 b = {8, 4}; b = dim3(b.y, b.x);"), (Dim3{4, 8, 1}));
  EXPECT_EQ(blockAfter("int b = n; if (c) b++; b = 64; for (;;) "), (Dim3{64, 1, 1}));
}

TEST(LaunchSites, WhatMayHaveChangedIsUnknown) {
  for (const char* host :
       {"int b = n;", "int b = 32; if (c) b = 64;", "int b = 32; change(b);", "int b = 32; b *= 2 + n;",
        "for (int b = 32; b < 999; b *= 2)", "int b = 32; int* p = &b; b = 64; *p = n;",
        "int b = 32; auto f = [&] { b = n; }; b = 64; f();", "int b = 32; for (;; b++) if (c)",
        "int b = 32; switch (n) case 0: if (b = 64) case 1:"})
    EXPECT_EQ(blockAfter(host), std::nullopt) << host;
}

TEST(LaunchSites, ArgumentsAreDescribed) {
  const std::vector<LaunchSite> sites =
      sitesIn("int m = 3; k<<<1, dim3(2, n), m * sizeof(int)>>>(n, 1);\nk<<<1, n>>>(-1, n);");
  EXPECT_EQ(sites.at(0).sharedBytes, 12);
  EXPECT_THAT(sites.at(0).equalsBlockDimension, ElementsAre(1, -1));
  EXPECT_THAT(sites.at(0).arguments, ElementsAre(std::nullopt, 0x3f800000U));
  EXPECT_THAT(sites.at(1).arguments, ElementsAre(0xffffffffU, std::nullopt));
  EXPECT_EQ(sites.at(1).range.line, 5);
}

TEST(LaunchSites, AFunctionPointerLaunchesWhatItIsGiven) {
  EXPECT_EQ(sitesIn("void (*p)(int, float); if (c) p = &k; p<<<1, 96>>>(n, 0);").at(0).block, (Dim3{96, 1, 1}));
}

} // namespace
} // namespace tilescope::test
