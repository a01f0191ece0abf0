#include "tests/translate/translated.h"

#include "core/sim/compare/check.h"
#include "core/sim/tile/tile_launcher.h"
#include "core/tile/schedule/schedule.h"
#include "tests/support/sources.h"

#include <tuple>

// A launch on which the source is right must run, if need be in the general program.

namespace tilescope::test {
namespace {

const tile::Program* generalOf(const Translation& translation) {
  const tile::Program* program = &translation.program;
  while (program != nullptr && program->role != "general") program = program->fallback.get();
  return program;
}

bool isWide(const tile::Program* program) {
  return program != nullptr && std::ranges::any_of(program->arguments, &tile::Argument::isWide);
}

/// What the launcher does for a launch that is too large to simulate. Its arrays are left empty.
struct Chosen {
  Chosen(const std::string& source, Dim3 block, Dim3 grid, const std::vector<uint64_t>& scalars) {
    const simt::Kernel kernel = kernelFrom(source);
    sim::Launch launch{grid, block};
    auto scalar = scalars.begin();
    for (const Parameter& parameter : kernel.parameters)
      launch.arguments.push_back({.bits = parameter.kind == Parameter::Kind::Scalar ? *scalar++ : 0});
    program = sim::tiles::programFor(translate(kernel, {block}).program, launch);
    for (const LaunchCondition& condition : program.conditions)
      EXPECT_TRUE(sim::tiles::launchValue(program, launch, condition.low) <=
                  sim::tiles::launchValue(program, launch, condition.high))
          << condition.message;
    for (size_t at = 0; at < program.grid.size(); ++at)
      EXPECT_LE(static_cast<int64_t>(sim::tiles::launchValue(program, launch, program.grid[at])),
                tile::maxTileGrid[at]);
  }

  tile::Program program;
};

TEST(ValidLaunch, OrdinaryKernelsNeedNoGeneralProgram) {
  for (const char* body :
       {"if (i < n) y[i] += x[i];", "if (i < n * cols) y[i] = x[i / cols] + x[i % cols];",
        "for (int j = threadIdx.x; j < cols; j += blockDim.x) y[blockIdx.x * cols + j] = x[j];",
        "for (; i < n; i += gridDim.x * blockDim.x) y[i] = x[i];", "if (i < (n - 1) / 4 + 1) y[i] = x[i];"})
    EXPECT_EQ(generalOf(Translated(std::string("__global__ void k(const float* x, float* y, int n, int cols) {"
                                               "int i = blockIdx.x * blockDim.x + threadIdx.x;") +
                                   body + "}")
                            .lifted),
              nullptr)
        << body;
}

TEST(ValidLaunch, AQuotientOfSizesRoundsTowardsZero) {
  std::ignore = Translated("__global__ void k(int* y, int n) { int i = blockIdx.x * 64 + threadIdx.x; if (i < (n - 1) "
                           "/ 4 + 1) y[i] = n + i + 1; }",
                           {64, 1, 1}, R"({"args": {"n": 0}})");
}

TEST(ValidLaunch, ADivisorOfZeroInALoopWithNoIterations) {
  for (const char* index : {"j / n", "threadIdx.x / n + j"})
    std::ignore = Translated(std::string("__global__ void k(const int* x, int* y, int n) { int s = threadIdx.x;"
                                         "for (int j = 0; j < n * 2; j++) s += x[") +
                                 index + "]; y[threadIdx.x] = s; }",
                             {64, 1, 1}, R"({"grid": 1, "args": {"n": 0}})");
}

TEST(ValidLaunch, AnEmptyProblemBehindAGuardThatStays) {
  const simt::Kernel kernel = kernelFrom(R"(__global__ void k(int* y, const int* x, int rows, int cols) {
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * 3;
    if (i < rows * cols) y[i] = x[i / cols]; })");
  const sim::Launch launch{{1, 1, 1}, {64, 1, 1}, 0, {{}, {}, {.bits = 3}, {.bits = 0}}};
  EXPECT_EQ(sim::check(kernel, translate(kernel, {{64, 1, 1}}).program, launch).obstacle,
            sim::CheckResult::Obstacle::NothingWritten);
}

TEST(ValidLaunch, AnInputThatOnlyAnEmptyLoopReadsMayBeEmpty) {
  std::ignore = Translated(R"(__global__ void k(float* y, const float* scale, const float* x, int n) {
    float s = threadIdx.x;
    for (int j = 0; j < n; j++) s += scale[threadIdx.x] * x[j];
    y[threadIdx.x] = s; })",
                           {64, 1, 1}, R"({"grid": 1, "args": {"n": 0, "scale": {"count": 1}}})");
}

TEST(ValidLaunch, AnInputOrADivisorThatAGuardKeepsEveryThreadFrom) {
  const std::string source = R"(__global__ void k(int* y, const int* scale, const int* flags, const int* x, int n) {
    int t = threadIdx.x;
    y[t * 40 + 39] = t + 1;
    for (int j = 0; j < 32; j++) if (j < n) y[t * 40 + j] = scale[t];
    if (flags[t] > 0) y[t * 40 + 38] = x[t % n]; })";
  std::ignore = Translated(
      source, {64, 1, 1}, R"({"grid": 1, "args": {"n": 0, "scale": {"count": 1}, "flags": {"count": 64, "fill": 0}}})");
}

TEST(NegativeSize, IsRejectedEvenWhereItEmptiesTheGrid) {
  const simt::Kernel kernel = kernelFrom(R"(__global__ void k(int* y, int rows, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * cols) y[i / cols] = 1; })");
  const tile::Program program = translate(kernel, {{64, 1, 1}}).program;
  const auto obstacleFor = [&](int cols) {
    const sim::Launch launch{
        {1, 1, 1},
        {64, 1, 1},
        0,
        {{.memory = std::vector<uint8_t>(64)}, {.bits = 3}, {.bits = static_cast<uint32_t>(cols)}}};
    return sim::check(kernel, program, launch).obstacle;
  };
  EXPECT_EQ(obstacleFor(0), sim::CheckResult::Obstacle::NothingWritten);
  EXPECT_EQ(obstacleFor(-1), sim::CheckResult::Obstacle::Rejected);
}

TEST(ValidLaunch, StridesInAnyOrder) {
  const std::string source =
      R"(__global__ void k(float* y, const float* x, int nb, int R, int C, int sb, int s0, int s1) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= nb) return;
    for (int r = 0; r < R; r++)
      for (int c = 0; c < C; c++) y[i * sb + r * s0 + c * s1] = x[(i * R + r) * C + c]; })";
  for (const char* strides :
       {R"("s0": 5, "s1": 1)", R"("s0": 1, "s1": 3)", R"("s0": 0, "s1": 1)", R"("s0": 1, "s1": 1)"})
    std::ignore =
        Translated(source, {64, 1, 1},
                   std::string(R"({"grid": 1, "args": {"nb": 4, "R": 3, "C": 5, "sb": 15, )") + strides + "}}");
}

TEST(ValidLaunch, ABottomUpImage) {
  const Translated translated(R"(__global__ void k(float* y, const float* x, int h, int w, int ld, int off) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
    if (c < w && r < h) y[r * w + c] = x[off + r * ld + c]; })",
                              {16, 16, 1}, R"({"grid": 1, "args": {"h": 5, "w": 6, "ld": -6, "off": 24}})");
  EXPECT_EQ(translated.count(tile::Opcode::Load), 1);
  EXPECT_FALSE(isWide(generalOf(translated.lifted)));
}

TEST(ValidLaunch, AnyDivisorOfAValue) {
  std::ignore = Translated(R"(__global__ void k(unsigned* y, int n, unsigned p) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = (i * 2654435761u) % p; })",
                           {64, 1, 1}, R"({"args": {"n": 100, "p": 4294967291}})");
  std::ignore = Translated("__global__ void k(int* y, int d) { y[threadIdx.x] = ((int)threadIdx.x - 9) / d; }",
                           {64, 1, 1}, R"({"grid": 1, "args": {"d": -3}})");
  std::ignore =
      Translated("__global__ void k(int* y, const int* x, unsigned p) { y[threadIdx.x] = x[threadIdx.x % p]; }",
                 {64, 1, 1}, R"({"grid": 1, "args": {"p": 4294967291}})");
}

TEST(ValidLaunch, MoreRowsThanTilesFitAlongY) {
  const Chosen chosen(R"(__global__ void k(const float* a, float* c, int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) c[row * cols + col] = a[row * cols + col]; })",
                      {16, 16, 1}, {8, 37500, 1}, {600'000, 128});
  EXPECT_EQ(chosen.program.role, "");
}

TEST(ValidLaunch, ManyShortRowsWithALargeBlockForEach) {
  const Chosen chosen(R"(__global__ void k(float* y, int cols) {
    for (int j = threadIdx.x; j < cols; j += blockDim.x) y[blockIdx.x * cols + j] *= 2; })",
                      {1024, 1, 1}, {8'000'000, 1, 1}, {64});
  EXPECT_EQ(chosen.program.role, "");
}

TEST(ValidLaunch, A64BitLoopBound) {
  const std::string source = R"(__global__ void k(double* out, long long n) {
    double c = 0;
    for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) c += 1 / (i + .5);
    atomicAdd(out, c); })";
  EXPECT_EQ(Translated(source).lifted.form, Form::Lifted);
  EXPECT_EQ(Chosen(source, {64, 1, 1}, {1024, 1, 1}, {1'000'000}).program.role, "");
  EXPECT_EQ(Chosen(source, {64, 1, 1}, {1024, 1, 1}, {10'000'000'000}).program.role, "general");
}

TEST(ValidLaunch, ArraysThatTheSourceIndexesIn64Bits) {
  for (const char* position : {"size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;",
                               "unsigned i = blockIdx.x * blockDim.x + threadIdx.x;"}) {
    const std::string source =
        std::string("__global__ void k(char* y, size_t n) {") + position + "if (i < n) y[i] += 1; }";
    EXPECT_EQ(Translated(source).count(tile::Opcode::Load), 1);
    const Chosen chosen(source, {64, 1, 1}, {50'000'000, 1, 1}, {3'200'000'000});
    EXPECT_TRUE(isWide(&chosen.program)) << position;
  }
}

TEST(ValidLaunch, RowsThatAreIndexedIn64BitsNeedOnlyWideViews) {
  const Translated translated(R"(__global__ void k(float* y, int cols) {
    for (int j = threadIdx.x; j < cols; j += blockDim.x) y[(size_t)blockIdx.x * cols + j] *= 2; })");
  EXPECT_TRUE(isWide(&translated.lifted.program));
  EXPECT_EQ(generalOf(translated.lifted), nullptr);
}

TEST(ValidLaunch, AConstantStrideThatPassesTheLargestIntIsNotCutShort) {
  const simt::Kernel kernel = kernelFrom(R"(__global__ void k(char* y) {
    y[(size_t)blockIdx.x * 65536 * 65537 + threadIdx.x] = 1; })");
  const Translation translation = translate(kernel, {{64, 1, 1}});
  EXPECT_TRUE(isWide(generalOf(translation)));
}

TEST(ValidLaunch, TheGeneralProgramOfAReductionNeedsNoScratchMemory) {
  const Translated translated(R"(__global__ void k(const float* x, float* y, int cols) {
    float s = 0;
    for (int j = threadIdx.x; j < cols; j += 32) s += x[(long long)blockIdx.x * cols + (j ^ 1)];
    for (int by = 16; by > 0; by /= 2) s += __shfl_xor_sync(~0u, s, by);
    if (threadIdx.x == 0) y[blockIdx.x] = s; })",
                              {32, 1, 1});
  const tile::Program* general = generalOf(translated.lifted);
  ASSERT_TRUE(isWide(general));
  EXPECT_EQ(std::ranges::count(general->arguments, tile::Argument::Kind::Scratch, &tile::Argument::kind), 0);
}

} // namespace
} // namespace tilescope::test
