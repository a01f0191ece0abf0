#include "core/sim/tile/tile_values.h"
#include "tests/tile/sketch.h"

#include <cmath>
#include <gtest/gtest.h>

namespace tilescope::tile {
namespace {

using enum Opcode;

uint64_t compute(Opcode code, DType from, DType to, uint64_t a, uint64_t b = 0) {
  uint64_t result = 0;
  a = truncateBits(from.scalar, a);
  b = truncateBits(from.scalar, b);
  sim::tiles::Elementwise{code, from, to}.apply(&a, &b, &result, 1);
  return result;
}

int64_t integer(Opcode code, DType dtype, int64_t a, int64_t b = 0) {
  const uint64_t bits = compute(code, dtype, dtype, a, b);
  return dtype.isUnsigned ? static_cast<int64_t>(bits) : signExtend(dtype.scalar, bits);
}

double real(Opcode code, DType dtype, double a, double b = 0) {
  return decodeFloat(dtype.scalar,
                     compute(code, dtype, dtype, encodeFloat(dtype.scalar, a), encodeFloat(dtype.scalar, b)));
}

TEST(TileArithmetic, DivisionFloors) {
  EXPECT_EQ(integer(FloorDiv, i32, -7, 2), -4);
  EXPECT_EQ(integer(FloorDiv, i32, -7, -2), 3);
  EXPECT_EQ(integer(CeilDiv, i32, -7, 2), -3);
  EXPECT_EQ(integer(CeilDiv, u32, 0xFFFFFFFF, 2), 0x80000000);
  EXPECT_EQ(integer(Mod, i32, -7, 4), 1);
  EXPECT_EQ(integer(Mod, i8, 7, -4), -1);
  EXPECT_EQ(integer(FloorDiv, i64, INT64_MIN, -1), INT64_MIN);
  EXPECT_EQ(real(Mod, f32, -7.5, 2), 0.5);
  EXPECT_TRUE(std::signbit(real(Mod, f32, 4, -2)));
}

TEST(TileArithmetic, IntegersWrapAndKnowTheirSign) {
  EXPECT_EQ(integer(Add, i8, 127, 1), -128);
  EXPECT_EQ(integer(Abs, i32, -5), 5);
  EXPECT_EQ(integer(Min, i32, -1, 1), -1);
  EXPECT_EQ(integer(Min, u32, -1, 1), 1);
  EXPECT_EQ(integer(Shl, i32, 1, 32), 0);
  EXPECT_EQ(integer(Shr, i32, -8, 40), -1);
  EXPECT_EQ(integer(Shr, u32, -8, 28), 15);
  EXPECT_EQ(compute(Not, boolType, boolType, 1), 0U);
  EXPECT_EQ(compute(Lt, boolType, boolType, 0, 1), 1U);
}

TEST(TileArithmetic, FloatsRoundToTheirDTypeAndIgnoreNanInMinAndMax) {
  EXPECT_EQ(real(Add, f16, 2048, 1), 2048);
  EXPECT_EQ(real(TrueDiv, f32, 1, 3), 1.0F / 3);
  EXPECT_EQ(real(Max, f32, NAN, -2), -2);
  EXPECT_EQ(real(Min, f64, 3, NAN), 3);
  EXPECT_EQ(compute(Ne, f32, boolType, 0x7FC00000, 0x7FC00000), 1U);
  EXPECT_EQ(compute(Ge, f32, boolType, 0x7FC00000, 0), 0U);
}

TEST(TileArithmetic, ConversionsExtendTruncateAndSaturate) {
  auto fromFloat = [](double value, DType to) { return compute(AsType, f32, to, encodeFloat(f32.scalar, value)); };
  EXPECT_EQ(fromFloat(-2.9, i32), 0xFFFFFFFEU);
  EXPECT_EQ(fromFloat(1e20, i32), 0x7FFFFFFFU);
  EXPECT_EQ(fromFloat(-1e20, i64), uint64_t{1} << 63);
  EXPECT_EQ(fromFloat(-1, u32), 0U);
  EXPECT_EQ(fromFloat(NAN, i32), 0U);
  EXPECT_EQ(compute(AsType, i8, u32, 0xFF), 0xFFFFFFFFU);
  EXPECT_EQ(compute(AsType, u8, i32, 0xFF), 255U);
  EXPECT_EQ(compute(AsType, boolType, i32, 1), 1U);
  const uint64_t justOverATie = (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1;
  EXPECT_EQ(decodeFloat(f32.scalar, compute(AsType, u64, f32, justOverATie)), static_cast<float>(justOverATie));
}

} // namespace
} // namespace tilescope::tile
