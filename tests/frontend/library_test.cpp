// The parts of CUDA's libraries that have no entry in the intrinsics table.
#include "tests/frontend/running.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

using testing::ElementsAre;

/// The values of expressions, as floats.
std::vector<float> valuesOf(const std::string& head, const std::string& statements, const std::string& expressions,
                            size_t count) {
  return run<float>(head + "\n__global__ void k(float* out) { " + statements + " int at = 0;\n[&](auto... x) { " +
                        "((out[at++] = float(x)), ...); }(" + expressions + "); }",
                    {.arguments = {bufferOf(std::vector<float>(count))}});
}

TEST(Library, HelperMathHasAStandIn) {
  EXPECT_THAT(valuesOf("#include <helper_math.h>",
                       "float3 a = make_float3(1, 2, 2), b = make_float3(2.0f); float4 c = make_float4(a); a *= 2;"
                       "int2 whole = make_int2(make_float2(c) * 1.75f) - 1;",
                       "length(a), dot(a, -b), cross(a, b).y, c.z, c.w, whole.y, clamp(a / b, 0.0f, 1.5f).z,"
                       "lerp(a, b, 0.5f).y, fmaxf(a, b + 1).x, (8 / a).y",
                       10),
              ElementsAre(6, -20, 4, 2, 0, 2, 1.5, 3, 3, 2));
}

TEST(Library, TheStandardLibraryIsThereUnderBothNames) {
  EXPECT_THAT(valuesOf("#include <cuda/std/array>\n#include <cuda_fp16.h>\nnamespace cs = cuda::std;",
                       "cs::array<int, 3> row{4, 5, 6}; int sum = 0; for (int x : row) sum += x;"
                       "auto both = std::make_pair(1, 2.5f);",
                       "sum, both.second, cs::numeric_limits<half>::lowest(), cs::numeric_limits<float>::digits,"
                       "cs::sqrt(9), cs::countr_zero(40u), cs::bit_cast<float>(0x40000000), cuda::ceil_div(7, 2),"
                       "sizeof(cs::common_type_t<char, double>), cs::is_signed_v<cs::make_unsigned_t<int>>",
                       10),
              ElementsAre(15, 2.5, -65504, 24, 3, 3, 2, 4, 8, 0));
}

TEST(Library, AProgramKeepsNamesThatOnlyAnotherHeaderWouldTake) {
  EXPECT_THAT(valuesOf("using namespace std; __device__ int rotl(unsigned, int) { return 7; }"
                       "__device__ float cub(float x) { return x * x * x; } const int cuda = 5, array = 6;",
                       "", "rotl(1ull, 1), cub(2), cuda, array", 4),
              ElementsAre(7, 8, 5, 6));
}

TEST(Library, AMissingHeaderIsMadeUpFor) {
  EXPECT_THAT(valuesOf("#include \"project.h\"", "", "cub::Max()(2, 3), half(0.5f)", 2), ElementsAre(3, 0.5));
  EXPECT_THAT(valuesOf("", "cuComplex z{3, 4};", "cuCabsf(z)", 1), ElementsAre(5));
  EXPECT_THAT(valuesOf("", "", "nvcuda::wmma::__float_to_tf32(2049)", 1), ElementsAre(2050));
}

} // namespace
} // namespace tilescope::test
