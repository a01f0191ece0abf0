#include "core/simt/text.h"
#include "tests/platforms/converted.h"

#include <fmt/format.h>

namespace tilescope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string irOf(const std::string& source) {
  const Conversion conversion = converted(source, "{}", {.check = false});
  EXPECT_FALSE(conversion.hasErrors()) << messagesOf(conversion);
  return conversion.kernels.at(0).ir;
}

std::string irOfIndex(const std::string& statements) {
  return irOf("__global__ void k(int* v, int n) { " + statements + " v[i] = n; }");
}

TEST(SameIr, ForOneKernelOnThreePlatforms) {
  const std::string body = R"(
    if (i < n) tile[t] = a * sqrt(x[i]);
    BARRIER;
    if (i < n) y[i] += tile[t ^ 1];
  })";
  const std::string cuda = irOf(R"(
    #define BARRIER __syncthreads()
    __global__ void k(float* y, const float* x, float a, int n) {
      __shared__ float tile[256];
      unsigned i = threadIdx.x + blockDim.x * blockIdx.x, t = threadIdx.x;)" +
                                body);
  EXPECT_THAT(cuda, HasSubstr("%i: i32 unsigned = THREAD_ID[linear]\n    %t: i32 unsigned = THREAD_ID[x]\n"));
  for (const std::string index : {"get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)"})
    EXPECT_EQ(cuda, irOf(R"(
      #define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
      __kernel void k(__global float* y, __global const float* x, float a, int n) {
        __local float tile[256];
        uint i = )" + fmt::format("{}, t = get_local_id(0);{}", index, body)));
  EXPECT_EQ(cuda, irOf(R"(
    using namespace metal;
    #define BARRIER threadgroup_barrier(mem_flags::mem_threadgroup)
    kernel void k(device float* y [[buffer(0)]], device const float* x [[buffer(1)]], constant float& a, constant int& n,
                  uint i [[thread_position_in_grid]], uint t [[thread_position_in_threadgroup]]) {
      threadgroup float tile[256];)" +
                       body));
}

TEST(SameIr, HoweverTheSumIsSpelled) {
  const std::string plain = irOfIndex("int i = blockIdx.x * blockDim.x + threadIdx.x;");
  EXPECT_THAT(plain, HasSubstr("%i: i32 = THREAD_ID[linear]\n"));
  EXPECT_THAT(plain, Not(HasSubstr("BLOCK_")));
  for (const char* other : {"int i = threadIdx.x + blockDim.x * blockIdx.x;",
                            "int t = threadIdx.x, b = blockIdx.x, size = blockDim.x, i = t + b * size;",
                            "int i = blockDim.x * blockIdx.x; i += threadIdx.x;"})
    EXPECT_EQ(irOfIndex(other), plain) << other;
  EXPECT_EQ(irOfIndex("int i = threadIdx.x + n + blockIdx.x * blockDim.x;"),
            irOfIndex("int i = n + blockDim.x * blockIdx.x + threadIdx.x;"));
  EXPECT_THAT(irOfIndex("long i = (long)blockIdx.y * blockDim.y + threadIdx.y;"),
              HasSubstr("i64 = THREAD_ID[linear_y]"));
}

TEST(SameIr, KeepsOtherSumsApart) {
  for (const char* other :
       {"int i = blockIdx.x * blockDim.y + threadIdx.x;", "int i = blockIdx.x * blockDim.x + threadIdx.y;",
        "int i = blockIdx.x * blockDim.x - threadIdx.x;", "int i = blockIdx.x * gridDim.x + threadIdx.x;",
        "int i = blockIdx.x * blockDim.x * 2 + threadIdx.x;"}) {
    EXPECT_THAT(irOfIndex(other), HasSubstr("BLOCK_ID[x]")) << other;
    EXPECT_THAT(irOfIndex(other), Not(HasSubstr("linear"))) << other;
  }
}

TEST(SameIr, ParsesBack) {
  const std::string text =
      irOfIndex("long row = (long)blockIdx.z * blockDim.z + threadIdx.z;"
                "long i = row * gridDim.x * blockDim.x + (threadIdx.x + n + blockIdx.x * blockDim.x);");
  const auto kernel = simt::parseKernel(text);
  ASSERT_TRUE(kernel) << kernel.error();
  EXPECT_EQ(simt::printKernel(*kernel, {.origins = false}), text);
  EXPECT_THAT(simt::printKernel(*kernel), HasSubstr("BLOCK_ID[z]"));
}

} // namespace
} // namespace tilescope::test
