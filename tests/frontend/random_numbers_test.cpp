// The expected numbers are those of the toolkit's curand_kernel.h, compiled for the host.
#include "tests/frontend/running.h"

#include <gmock/gmock.h>

namespace tilescope::test {
namespace {

std::vector<double> drawsFrom(const std::string& state) {
  return run<double>("#include <curand_kernel.h>\n__global__ void k(double* out, " + state + R"(* s) {
    curand_init(0x123456789ull, 1000003, 77, s);
    *out++ = curand(s);
    *out++ = curand_uniform(s);
    for (int i = 0; i < 2; ++i) *out++ = curand_normal(s);
    *out++ = curand_uniform_double(s);
    for (int i = 0; i < 2; ++i) *out++ = curand_normal_double(s);
    *out++ = curand(s);
    *out = sizeof *s; })",
                     {.arguments = {bufferOf(std::vector<double>(9)), bufferOf(std::vector<char>(64))}});
}

auto areNear(const std::vector<double>& expected) { return testing::Pointwise(testing::DoubleNear(1e-6), expected); }

TEST(RandomNumbers, XorwowIsCurands) {
  EXPECT_THAT(drawsFrom("curandState"), areNear({654683120, 0.546611667, -0.1417218, 0.539360285, 0.551731457,
                                                 0.573621566, 1.067876358, 2830753195, 48}));
}

TEST(RandomNumbers, PhiloxIsCurands) {
  EXPECT_THAT(drawsFrom("curandStatePhilox4_32_10_t"),
              areNear({3573512708, 0.375622481, -0.281569511, 0.686512768, 0.465597353, -1.973213916, 1.056063424,
                       2161010884, 64}));
}

} // namespace
} // namespace tilescope::test
