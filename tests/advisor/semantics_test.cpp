#include "core/advisor/semantics/reading.h"
#include "tests/advisor/inspected.h"
#include "tests/support/sources.h"

#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Texts = std::vector<std::string>;

Semantics semantics(const std::string& body) {
  const simt::Kernel kernel = test::kernelFrom(kernelOf(body));
  return semanticsOf(Reading(kernel));
}

Texts reductions(const std::string& body) {
  Texts texts;
  for (const Reduction& each : semantics(body).reductions)
    texts.push_back(each.name + " " + each.operation + " " + each.across);
  return texts;
}

Texts inductions(const std::string& loop) {
  Texts texts;
  for (const Induction& each : semantics(loop).inductions)
    texts.push_back(fmt::format("{} = {}; {}; {}", each.name, each.start, each.step, motionName(each.motion)));
  return texts;
}

Texts dependences(const std::string& body) {
  Texts texts;
  for (const Dependence& each : semantics(body).dependences)
    texts.push_back(fmt::format("{} {} {}>{}{}{}", dependenceName(each.kind), each.array, each.first.line,
                                each.second.line, each.isLoopCarried ? " carried" : "",
                                each.crossesThreads ? " across" : ""));
  return texts;
}

std::string loopOver(const std::string& step) {
  return "float a = 1; for (int j = 0; j < n; ++j) {" + step + "} out[i] = a;";
}

TEST(Semantics, ReductionsHaveTheirOperator) {
  EXPECT_THAT(reductions(loopOver("a += in[j];")), ElementsAre("a + loop"));
  EXPECT_THAT(reductions(loopOver("a = fmaf(in[j], in[j], a);")), ElementsAre("a + loop"));
  EXPECT_THAT(reductions(loopOver("if (j != t) a = a * in[j] * in[j + 1];")), ElementsAre("a * loop"));
  EXPECT_THAT(reductions(loopOver("a = fminf(in[j], a);")), ElementsAre("a min loop"));
  EXPECT_THAT(reductions(loopOver("if (in[j] > a) a = in[j];")), ElementsAre("a max loop"));
  EXPECT_THAT(reductions(loopOver("for (int k = 0; k < n; ++k) a += in[k];")), ElementsAre("a + loop"));
  EXPECT_THAT(reductions(loopOver("out[i] += in[j];")), ElementsAre("out + loop"));
  EXPECT_THAT(reductions("int c = 0; for (int j = 0; j < n; ++j) if (in[j] > 0) ++c; out[i] = c;"),
              ElementsAre("c + loop"));
  EXPECT_THAT(reductions(loopOver("a = a * 0.5f + in[j];")), IsEmpty());
  EXPECT_THAT(reductions(loopOver("out[j] += in[j];")), IsEmpty());
}

TEST(Semantics, ReductionsAcrossThreads) {
  const std::string body = R"(__shared__ float s[256];
float v = in[i];
for (int m = 16; m > 0; m >>= 1) v = fmaxf(v, __shfl_xor_sync(~0u, v, m));
s[t] = v;
for (int h = 128; h > 0; h /= 2) { __syncthreads(); if (t < h) s[t] += s[t + h]; }
if (t == 0) atomicAdd(out, s[0]);)";
  EXPECT_THAT(reductions(body), ElementsAre("v max warp", "s + block", "out + grid"));
  EXPECT_EQ(semantics(body).parallelism, "reduction");
  EXPECT_EQ(semantics("out[i] = in[i];").parallelism, "independent");
  EXPECT_EQ(semantics("out[i] = __shfl_sync(~0u, in[i], 0);").parallelism, "cooperative");
}

TEST(Semantics, InductionsStepHalveOrDouble) {
  EXPECT_THAT(inductions("for (int j = i; j < n; j += gridDim.x * blockDim.x) out[j] = 0;"),
              ElementsAre("j = i; + gridDim.x * blockDim.x; steps"));
  EXPECT_THAT(inductions("for (int s = blockDim.x / 2; s > 0; s >>= 1) out[s] = 0;"),
              ElementsAre("s = blockDim.x / 2; / 2; halving"));
  EXPECT_THAT(inductions("for (int s = 1; s < n; s *= 2) { if (s > t) break; out[s] = 0; }"),
              ElementsAre("s = 1; * 2; doubling"));
  EXPECT_THAT(inductions("for (int s = 1; s < n; s <<= 2) out[s] = 0;"), ElementsAre("s = 1; << 2; scaling"));
  EXPECT_THAT(inductions("for (int j = 9; j >= 0; --j) out[j] = 0;"), ElementsAre("j = 9; - 1; steps"));
}

TEST(Semantics, AccessesAreClassed) {
  const std::map<std::string, std::string_view> classes{{"i", "linear"},
                                                        {"n - 1 - i", "linear"},
                                                        {"0", "uniform"},
                                                        {"blockIdx.x * n + t", "2d"},
                                                        {"(blockIdx.y * 16 + threadIdx.y) * n + i", "2d"},
                                                        {"2 * i", "strided"},
                                                        {"i * n + blockIdx.y", "strided"},
                                                        {"(int)in[i]", "indirect"},
                                                        {"i / n * (n + 2) + i % n", "2d"}};
  for (const auto& [index, name] : classes)
    EXPECT_EQ(className(semantics("out[" + index + "] = 1;").accesses.back().shape), name) << index;
}

TEST(Semantics, DependencesKnowTheirLoopAndThreads) {
  EXPECT_THAT(dependences("out[i] = in[i];"), IsEmpty());
  EXPECT_THAT(dependences("out[2 * i] = 1;\nout[2 * i + 1] = 2;"), IsEmpty());
  EXPECT_THAT(dependences("out[i] = 1;\nout[i] = out[i] + 1;"),
              UnorderedElementsAre("RAW out 2>3", "WAW out 2>3", "WAR out 3>3"));
  EXPECT_THAT(dependences("for (int j = 1; j < n; ++j)\nout[i * n + j] = out[i * n + j - 1];"),
              ElementsAre("RAW out 3>3 carried"));
  EXPECT_THAT(dependences("for (int j = 1; j < n; ++j)\nout[i * n + j] = out[i * n + j + 1];"),
              ElementsAre("WAR out 3>3 carried"));
  EXPECT_THAT(dependences("__shared__ float s[256];\ns[t] = in[i];\n__syncthreads();\nout[i] = s[255 - t];"),
              ElementsAre("RAW s 3>5 across"));
}

} // namespace
} // namespace tilescope::advisor
