#include "core/report/json.h"
#include "core/report/text.h"
#include "tests/advisor/inspected.h"

#include <nlohmann/json.hpp>

namespace tilescope::advisor {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string saidOf(std::string_view code, const std::string& body, const std::string& launch = {}) {
  return said(inspected(kernelOf(body), launch), code);
}

std::string small() { return launchOf(2, 128, 200, 4096); }

TEST(Faults, NameBothAccessesAndTheLaunch) {
  EXPECT_THAT(saidOf("E300", "if (t == 0)\nout[3] = blockIdx.x + 1;", small()),
              AllOf(HasSubstr("thread 0 of block 1 writes out[3] at line 3"), HasSubstr("thread 0 of block 0"),
                    HasSubstr("grid 2, block 128, n = 200; these values are from the launch file")));
}

TEST(Faults, AreErrorsInAnInferredLaunchIfNoGuessIsToBlame) {
  EXPECT_THAT(saidOf("E300", "__shared__ float s[256]; s[t] = in[i]; out[i] = s[t ^ 1];"),
              HasSubstr("these values are inferred"));
  EXPECT_NE(saidOf("E300", "if (i < n) out[0] += in[i];"), "");
  EXPECT_NE(saidOf("E300", "if (i > 0 && i < n) out[i] = out[i - 1] + out[i + 1];"), "");
  EXPECT_NE(saidOf("E302", "__shared__ float s[256]; s[t] = in[i]; __syncthreads(); out[i] = s[t - 1];"), "");
}

TEST(Faults, AreWarningsThatNameTheGuess) {
  const std::string scatter =
      "__global__ void k(const unsigned char *to, float *out) { out[to[threadIdx.x] % 8] = threadIdx.x; }";
  EXPECT_THAT(said(inspected(scatter), "W304"), HasSubstr("the generated test data in 'to'"));
  EXPECT_EQ(said(inspected(scatter), "E300"), "");
  EXPECT_NE(said(inspected(scatter, R"({"block": 2, "args": {"to": [5, 5]}})"), "E300"), "");
  EXPECT_THAT(saidOf("W304", "if (i < n) out[i] = in[i - 1];"), HasSubstr("'in' points to the start"));
  const std::string oneWarp = "if (t % 32 == 0) out[blockIdx.x] = in[i];";
  EXPECT_THAT(saidOf("W304", oneWarp), HasSubstr("the guessed block shape"));
  EXPECT_NE(saidOf("E300", oneWarp, small()), "");
  EXPECT_THAT(saidOf("W304", "if (t == 0)\nout[0] += in[blockIdx.x];"),
              HasSubstr("line 3: the simulated launch has no data race, but"));
}

TEST(Faults, AnEarlyReturnIsOnlyAWarning) {
  for (const char* body :
       {"if (i >= n) return; __syncthreads(); out[i] = 1;",
        "if (i < n) { out[i] = 2; } else { out[i] = 3; return; } __syncthreads(); out[i] = 1;",
        "for (int k = 0; k < 4; ++k) { __syncthreads(); out[i] = k; if (t % 4 == k) return; } out[i] = 9;",
        "if (t > 3) { if (i >= n) return; out[i] = 2; } __syncthreads(); if (t < 70) out[i] = 1;"}) {
    const KernelResult kernel = inspected(kernelOf(body), small());
    EXPECT_NE(said(kernel, "W305"), "") << body;
    EXPECT_EQ(firstError(kernel.diagnostics), nullptr) << body;
  }
  EXPECT_NE(
      saidOf("E301",
             "for (int s = 64; s > 0; s /= 2) if (t < s) { out[i] += 1; __syncthreads(); } if (t == 0) out[i] = 0;",
             small()),
      "");
}

TEST(Faults, HarmlessIdiomsRaiseNothing) {
  for (const char* body : {"out[0] = 1;", "if (blockIdx.x == 1) __syncthreads(); out[i] = 1;",
                           "int *p = (int *)out, old = *p, seen; do { seen = old; old = atomicCAS(p, seen, max(seen, "
                           "t)); } while (old != seen);"})
    EXPECT_THAT(codesOf(inspected(kernelOf(body), small()).diagnostics),
                testing::Each(testing::Not(testing::AnyOf("E300", "E301", "W304", "W305"))))
        << body;
}

TEST(Faults, WarpSynchronousCodeWithoutVolatileIsNamed) {
  const std::string start = "__shared__ float s[128]; s[t] = in[i]; __syncthreads();\n";
  EXPECT_NE(saidOf("W302", start + "if (t < 32) { s[t] += s[t + 32]; s[t] += s[t + 16]; } if (t == 0) out[i] = s[0];",
                   small()),
            "");
  EXPECT_EQ(saidOf("W302", start + "s[t] += s[127 - t]; out[i] = s[t];", small()), "");
}

TEST(Faults, AnAccumulatorThatIsNeverSetIsNamed) {
  EXPECT_THAT(saidOf("W301", "float sum;\nfor (int j = 0; j < n; ++j)\nsum += in[j];\nout[i] = sum;", small()),
              HasSubstr("line 4: the accumulator 'sum'"));
  EXPECT_EQ(saidOf("W301", "float v; if (i < n) v = in[i]; __syncthreads(); if (i < n) out[i] = v;", small()), "");
}

TEST(Advice, MisalignmentIsToldButNotOfAStencil) {
  EXPECT_THAT(saidOf("W400", "out[i] = in[i + 1];", small()), HasSubstr("misaligned"));
  EXPECT_EQ(saidOf("W400", "out[i] = in[i] + in[i + 1] + in[i + 2];", small()), "");
  EXPECT_EQ(saidOf("W400", "out[i] = in[0];", small()), "");
  EXPECT_THAT(saidOf("W400", "out[i * 8] = 1;", small()), HasSubstr("32 bytes apart"));
}

TEST(Advice, OnlyTrueRecurrencesSerialise) {
  const auto loop = [](const std::string& step) {
    return saidOf("W300", "float a = 0, m = 0; for (int j = 0; j < n; ++j) {" + step + "} out[i] = a;",
                  launchOf(1, 32, 8, 4096));
  };
  EXPECT_NE(loop("a = tanhf(a + in[j]);"), "");
  EXPECT_NE(loop("a += in[j]; out[32 + i * n + j] = a;"), "");
  EXPECT_EQ(loop("a += in[j];"), "");
  EXPECT_EQ(saidOf("W300",
                   "__shared__ float s[32]; s[t] = 1; float a = 0, m = s[t];"
                   "for (int j = 0; j < n; ++j) { out[i * n + j] = m; a += in[j]; } s[t] = a;",
                   launchOf(1, 32, 8, 4096)),
            "");
  EXPECT_EQ(loop("float top = fmaxf(m, in[j]); a = a * expf(m - top) + expf(in[j] - top); m = top;"), "");
}

TEST(Advice, ConsecutiveElementsCouldBeOneVector) {
  EXPECT_THAT(saidOf("I401", "out[i] = in[4 * i] + in[4 * i + 1] + in[4 * i + 2] + in[4 * i + 3];", small()),
              HasSubstr("16 consecutive bytes"));
}

TEST(Advice, ABetterBlockIsNamedOnlyForOneThatWasGiven) {
  const std::string body = "if (i < n) out[i] = in[i];";
  EXPECT_THAT(saidOf("I400", body, launchOf(2, 100, 200, 4096)), HasSubstr("leaves 28 lanes"));
  EXPECT_THAT(saidOf("I400", body, launchOf(8, 32, 200, 4096)), HasSubstr("blocks of 32 threads reach only 50%"));
  EXPECT_EQ(saidOf("I400", body, small()), "");
  EXPECT_EQ(saidOf("I400", body), "");
}

TEST(Advice, ABetterTileIsNamedOnlyWhereAPoorOneWasAskedFor) {
  const auto codesWith = [](const std::vector<int64_t>& tile) {
    return codesOf(analyse(kernelOf("if (i < n) out[i] = 2 * in[i];"), {.tile = tile}).allDiagnostics());
  };
  EXPECT_THAT(codesWith({2}), testing::Contains("I400"));
  EXPECT_THAT(codesWith({}), testing::Not(testing::Contains("I400")));
}

TEST(Advice, UnrollingIsOneNoteForTheLoopThatGainsMost) {
  const KernelResult kernel = inspected(kernelOf("float a = 0; for (int j = 0; j < 8; ++j) a += in[i + j];\n"
                                                 "for (int j = 0; j < blockDim.x; j += 32) a += in[j];\n"
                                                 "for (int m = 16; m > 0; m /= 2) a += __shfl_xor_sync(~0u, a, m);"
                                                 "out[i] = a;"),
                                        small());
  EXPECT_EQ(std::ranges::count(codesOf(kernel.diagnostics), "I603"), 1);
  EXPECT_THAT(said(kernel, "I603"),
              AllOf(HasSubstr("line 3: this loop runs 4 iterations"), HasSubstr("see also line 2")));
}

TEST(Advice, FusesOnlyLaunchesWhoseThreadsKeepToTheirElements) {
  const auto fusion = [](const std::string& index, const std::string& host) {
    return said(inspected(kernelOf("if (i < n) out[i] = in[i];") +
                          "\n__global__ void second(float *z, const float *y, int size) {"
                          "int at = threadIdx.x + blockDim.x * blockIdx.x; if (at < size) z[at] = y[" +
                          index +
                          "]; }\n"
                          "void host(float *a, float *b, float *c, int n) { k<<<n, 64>>>(a, b, n);\n" +
                          host + " }"),
                "I604");
  };
  EXPECT_THAT(fusion("at", "cudaDeviceSynchronize(); // Wait.\nsecond<<<n, 64>>>(c, b, n);"),
              AllOf(HasSubstr("the elements of 'b'"), HasSubstr("B of memory traffic")));
  EXPECT_EQ(fusion("at + 1", "second<<<n, 64>>>(c, b, n);"), "");
  EXPECT_EQ(fusion("at", "second<<<n, 64>>>(c, a, n);"), "");
  EXPECT_EQ(fusion("at", "second<<<n, 32>>>(c, b, n);"), "");
  EXPECT_EQ(fusion("at", "b += 64; second<<<n, 64>>>(c, b, n);"), "");
  EXPECT_EQ(fusion("at", "if (n > 1) second<<<n, 64>>>(c, b, n);"), "");
}

TEST(Analyze, PrintsTheInspectionAsJsonAndText) {
  const Conversion result = analyse(kernelOf("if (i < n) out[i] = 2 * in[i];"),
                                    {.launch = launchFile(launchOf(4, 256, 1000, 1000)), .gpu = "h200"});
  const auto kernel = nlohmann::json::parse(report::analysisJson({result}, false, false))["files"][0]["kernels"][0];
  EXPECT_EQ(kernel["memory"]["load_requests"], 32);
  EXPECT_EQ(kernel["memory"]["store_sectors"], 125);
  EXPECT_EQ(kernel["memory"]["coalescing"], 1.0);
  EXPECT_EQ(kernel["semantics"]["flops_per_byte"], 0.125);
  EXPECT_EQ(kernel["prediction"]["gpu"], "H200");
  EXPECT_THAT(report::analysisText(result), AllOf(HasSubstr("32 requests, 125 sectors"), HasSubstr("time (modelled)")));
}

} // namespace
} // namespace tilescope::advisor
