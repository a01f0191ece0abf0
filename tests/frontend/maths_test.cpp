#include "tests/frontend/running.h"

#include <bit>
#include <cmath>
#include <random>

namespace tilescope::test {
namespace {

constexpr long double pi = 3.141592653589793238462643383279502884L;

struct Function {
  std::string name;
  long double (*exact)(long double, long double);
  double ulps;
  std::string arguments = "(x)";
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNARY(name, ulps) {#name, [](long double x, long double) { return name##l(x); }, ulps}
#define BINARY(name, ulps) {#name, [](long double x, long double y) { return name##l(x, y); }, ulps, "(x, y)"}
// NOLINTEND(bugprone-macro-parentheses)

long double normcdfl(long double x) { return erfcl(-x / sqrtl(2)) / 2; }
long double sinpil(long double x) {
  const long double whole = rintl(x);
  return sinl(pi * (x - whole)) * (fmodl(whole, 2) == 0 ? 1 : -1);
}
long double cospil(long double x) { return sinpil(0.5L - fabsl(remainderl(x, 2))); }

const std::vector<Function>& functions() {
  static const std::vector<Function> all{
      UNARY(trunc, 0), UNARY(round, 0),   UNARY(rint, 0),      UNARY(nearbyint, 0), UNARY(exp10, 2), UNARY(log10, 3),
      UNARY(expm1, 4), UNARY(log1p, 4),   UNARY(cbrt, 2),      UNARY(atan, 2),      UNARY(asin, 3),  UNARY(acos, 3),
      UNARY(asinh, 4), UNARY(acosh, 4),   UNARY(atanh, 4),     UNARY(sinpi, 3),     UNARY(cospi, 3), UNARY(erf, 3),
      UNARY(erfc, 6),  UNARY(normcdf, 6), BINARY(copysign, 0), BINARY(fdim, 0.51),  BINARY(hypot, 3)};
  return all;
}

template <class T>
std::vector<T> inputs(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        0.5,
                        1,
                        1.5,
                        2.5,
                        std::nextafter(T(0.5), T(0)),
                        std::nextafter(T(1), T(2)),
                        8388609,
                        Limits::max(),
                        Limits::min(),
                        Limits::denorm_min(),
                        Limits::infinity(),
                        Limits::quiet_NaN()};
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int count = 0; count < 200; ++count)
    for (const double value : {between(0, 1), between(0, 6), between(0, 40), std::exp2(between(-60, 60)),
                               std::exp2(between(Limits::min_exponent, Limits::max_exponent))})
      values.push_back(static_cast<T>(value));
  for (const T value : std::vector(values)) values.push_back(-value);
  return values;
}

template <class T>
void expectAccurate(const Function& function, const std::string& type, const std::string& suffix) {
  const std::vector<T> xs = inputs<T>(1);
  std::vector<T> ys = inputs<T>(2);
  std::rotate(ys.begin(), ys.begin() + 1, ys.begin() + 13);
  const std::vector<T> results =
      map<T>("typedef " + type + " In, Out;", function.name + suffix + function.arguments, xs, ys);
  for (size_t at = 0; at < xs.size(); ++at) {
    const long double exact = function.exact(xs[at], ys[at]);
    const T size = std::abs(static_cast<T>(exact));
    if (std::isnan(exact)) {
      ASSERT_TRUE(std::isnan(results[at])) << function.name << suffix << " of " << xs[at];
    } else if (std::isinf(size) || function.ulps == 0) {
      ASSERT_EQ(results[at], static_cast<T>(exact)) << function.name << suffix << " of " << xs[at];
      ASSERT_EQ(std::signbit(results[at]), std::signbit(exact)) << function.name << suffix << " of " << xs[at];
    } else {
      const long double ulp = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
      ASSERT_LE(fabsl(results[at] - exact) / ulp, function.ulps) << function.name << suffix << " of " << xs[at];
    }
  }
}

TEST(Maths, FloatFunctionsAreAccurate) {
  for (const Function& function : functions()) expectAccurate<float>(function, "float", "f");
}

TEST(Maths, DoubleFunctionsAreAccurate) {
  for (const Function& function : functions()) expectAccurate<double>(function, "double", "");
}

TEST(Maths, ExponentsAreTakenApartAndPutBack) {
  const std::vector<double> xs{0, 1, -3.5, 5e-324, 1e-310, 1.7e308, 0.75, 1.5, 1e300, 1e-300};
  const std::vector<double> ys{5, -1074, 1023, 2097, 40, -2090, -1073, -1075, -5000, 5000};
  const std::string types =
      "typedef double In, Out; __device__ double split(double x) { int e; double m = frexp(x, &e); return m + e; }";
  const std::vector<double> scaled = map<double>(types, "ldexp(x, int(y))", xs, ys);
  const std::vector<double> split = map<double>(types, "split(x)", xs, ys);
  for (size_t at = 0; at < xs.size(); ++at) {
    int exponent = 0;
    const double fraction = std::frexp(xs[at], &exponent);
    EXPECT_EQ(scaled[at], std::ldexp(xs[at], static_cast<int>(ys[at]))) << at;
    EXPECT_EQ(split[at], fraction + exponent) << at;
  }
}

void expectBits(const std::string& expression, uint64_t (*exact)(uint64_t, uint64_t)) {
  std::vector<uint64_t> xs{0, 1, ~uint64_t{0}, uint64_t{1} << 63, uint64_t{1} << 31, uint64_t{1} << 32};
  std::mt19937_64 random(3);
  for (int shift = 0; shift < 64; ++shift) xs.insert(xs.end(), {random() >> shift, random() << shift});
  const std::vector<uint64_t> ys(xs.rbegin(), xs.rend());
  const std::vector<uint64_t> results = map<uint64_t>("typedef uint64_t In, Out;", expression, xs, ys);
  for (size_t at = 0; at < xs.size(); ++at)
    ASSERT_EQ(results[at], exact(xs[at], ys[at])) << expression << " of " << xs[at];
}

#define EXPECT_BITS(onDevice, onHost)                                                                                  \
  expectBits(#onDevice, []([[maybe_unused]] uint64_t x, [[maybe_unused]] uint64_t y) -> uint64_t { return (onHost); })

TEST(Maths, IntegerIntrinsicsAreExact) {
  EXPECT_BITS(__popc(x), std::popcount(uint32_t(x)));
  EXPECT_BITS(__popcll(x), std::popcount(x));
  EXPECT_BITS(__clz(x), std::countl_zero(uint32_t(x)));
  EXPECT_BITS(__clzll(x), std::countl_zero(x));
  EXPECT_BITS(__ffs(x), __builtin_ffs(int(x)));
  EXPECT_BITS(__ffsll(x), __builtin_ffsll(x));
  EXPECT_BITS(__brevll(x), __builtin_bitreverse64(x));
  EXPECT_BITS(__mulhi(x, y), int64_t(int(x)) * int(y) >> 32);
  EXPECT_BITS(__umul64hi(x, y), __uint128_t(x) * y >> 64);
  EXPECT_BITS(__mul64hi(x, y), __int128_t(int64_t(x)) * int64_t(y) >> 64);
  EXPECT_BITS(__mul24(x, y), int((int64_t(x << 40) >> 40) * (int64_t(y << 40) >> 40)));
  EXPECT_BITS(__funnelshift_l(x, x, y), std::rotl(uint32_t(x), int(y & 31)));
  EXPECT_BITS(__byte_perm(x, y, 0x4567), __builtin_bswap32(y));
  EXPECT_BITS(__sad(x, y, 1), uint32_t(std::abs(int64_t(int(x)) - int(y)) + 1));
  EXPECT_BITS(min(int(x), unsigned(y)), std::min(uint32_t(x), uint32_t(y)));
  EXPECT_BITS(max(short(x), char(y)), std::max<int>(int16_t(x), int8_t(y)));
}

} // namespace
} // namespace tilescope::test
