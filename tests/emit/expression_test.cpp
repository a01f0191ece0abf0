#include "core/emit/literals.h"
#include "tests/emit/emitted.h"

#include <cmath>

namespace tilescope::emit {
namespace {

using namespace tile;
using enum Opcode;
using testing::HasSubstr;

/// How a value computed from the tiles `x` and `y` of one dtype is written.
std::string written(DType dtype, const std::function<ValueId(Sketch&, ValueId, ValueId)>& compute) {
  Sketch s;
  const int in = s.array("a", dtype);
  const ValueId i = s.named("i", s.lanes());
  const ValueId x = s.named("x", s.gather(in, i)), y = s.named("y", s.gather(in, i));
  ValueId result = s.named("r", compute(s, x, y));
  const Type type = s.program.typeOf(result);
  result = s.add({AsType, {result}}, {{ScalarType::I16}, type.shape});
  s.scatter(s.array("out", {ScalarType::I16}), {s.constant(0, i32, type.shape), result});
  const std::string text = kernelOf(s);
  const size_t start = text.find("\nr = ") + 5;
  return text.substr(start, text.find('\n', start) - start);
}

#define WRITTEN(dtype, value)                                                                                          \
  written(dtype, [&](Sketch& s, [[maybe_unused]] ValueId x, [[maybe_unused]] ValueId y) { return value; })

TEST(Expressions, HaveTheBracketsThatTheirMeaningNeeds) {
  EXPECT_EQ(WRITTEN(i32, s.apply(Sub, {x, s.apply(Sub, {y, x})})), "x - (y - x)");
  EXPECT_EQ(WRITTEN(f32, s.apply(Add, {s.apply(Add, {x, y}), s.apply(Mul, {x, y})})), "x + y + x * y");
  EXPECT_EQ(WRITTEN(i32, s.apply(Mul, {x, s.apply(FloorDiv, {y, x})})), "x * (y // x)");
  EXPECT_EQ(WRITTEN(i32, s.apply(And, {s.apply(Lt, {x, y}), s.apply(Not, {s.apply(Eq, {x, y})})})),
            "(x < y) & ~(x == y)");
  EXPECT_EQ(WRITTEN(i32, s.apply(Eq, {s.apply(Lt, {x, y}), s.apply(Lt, {y, x})})), "(x < y) == (y < x)");
  EXPECT_EQ(WRITTEN(i32, s.apply(Or, {s.apply(Shl, {s.apply(Add, {x, y}), y}), x})), "((x + y) << y) | x");
  EXPECT_EQ(WRITTEN(i32, s.add({AsType, {s.apply(Neg, {x})}}, {f32, {{4}}})), "(-x).astype(ct.float32)");
}

TEST(Expressions, LoseNeedlessSteps) {
  auto twice = [](Sketch& s, ValueId x, DType through, DType to) {
    return s.add({AsType, {s.add({AsType, {x}}, {through, {{4}}})}}, {to, {{4}}});
  };
  EXPECT_EQ(WRITTEN(i32, twice(s, x, i64, u64)), "x.astype(ct.uint64)");
  EXPECT_EQ(WRITTEN(i32, twice(s, x, u32, u64)), "x.astype(ct.uint32).astype(ct.uint64)");
  EXPECT_EQ(WRITTEN(i32, s.apply(Add, {s.apply(Mul, {x, s.constant(-1)}), y})), "y - x");
  EXPECT_EQ(WRITTEN(i32, s.add({Reshape, {s.add({Reshape, {x}}, {i32, {{2}, {2}}})}}, {i32, {{1}, {4}}})),
            "x[None, :]");
}

TEST(Expressions, TakeBareLiteralsOnlyWhereTheTypeFollows) {
  EXPECT_EQ(WRITTEN(u32, s.apply(And, {x, s.bits(0xFFFF0000, u32)})), "x & 0xFFFF0000");
  EXPECT_EQ(WRITTEN(i32, s.apply(Add, {x, s.constant(-3, i32, {{4}})})), "x - 3");
  EXPECT_EQ(WRITTEN(i8, s.apply(Add, {x, s.constant(-128, i8)})), "x + -128");
  EXPECT_EQ(WRITTEN(f16, s.apply(Mul, {s.constant(0.1, f16), x})), "0.1 * x");
  EXPECT_EQ(WRITTEN(i32, s.apply(Where, {s.apply(Lt, {x, y}), s.constant(1, u64), s.constant(0, u64)})),
            "ct.where(x < y, ct.uint64(1), 0)");
  EXPECT_EQ(WRITTEN(f32, s.apply(Add, {s.add({Reduce, {x}}, {f32}), s.constant(2, f32, {{4}})})),
            "ct.sum(x) + ct.full((4,), 2.0, ct.float32)");
}

TEST(Expressions, KeepCuTileFromFoldingByPythonsRules) {
  EXPECT_EQ(WRITTEN(f32, s.apply(TrueDiv, {s.constant(1, f32), s.constant(0, f32)})), "_runtime(1.0) / 0.0");
  EXPECT_EQ(WRITTEN(u32, s.apply(Sub, {s.constant(0, u32), s.constant(1, u32)})), "_runtime(ct.uint32(0)) - 1");
  EXPECT_EQ(WRITTEN(f32, s.add({AsType, {s.constant(1e20, f32)}}, {i32})), "_runtime(1e+20).astype(ct.int32)");
  EXPECT_EQ(WRITTEN(i32, s.apply(Not, {s.constant(1, boolType)})), "~_runtime(True)");
  EXPECT_EQ(WRITTEN(i32, s.apply(Mul, {s.constant(65536), s.constant(65536)})), "_runtime(65536) * 65536");
}

TEST(Expressions, MakeOtherFloatsFromTheirBits) {
  EXPECT_EQ(WRITTEN(f64, s.apply(Add, {x, s.add({Bitcast, {s.bits(encodeFloat(f64.scalar, 0.1), i64)}}, {f64})})),
            "x + ct.bitcast(ct.int64(0x3FB999999999999A), ct.float64)  # the bits of 0.1");
  EXPECT_THAT(WRITTEN(f32, s.apply(Max, {x, s.bits(0x7FFFFFFF, f32)})),
              HasSubstr("ct.bitcast(0x7FFFFFFF, ct.float32)"));
}

TEST(Expressions, SpellReductionsScansAndReshapes) {
  EXPECT_EQ(WRITTEN(u32, s.add({.code = Scan, .operands = {x}, .combiner = Min}, {u32, {{4}}})),
            "ct.scan(x, 0, lambda a, b: ct.minimum(a, b), 0xFFFFFFFF)");
  EXPECT_EQ(WRITTEN(i32, s.add({.code = Reduce, .operands = {x}, .combiner = And}, {i32})),
            "ct.reduce(x, 0, lambda a, b: a & b, -1)");
  EXPECT_EQ(WRITTEN(i32, s.add({Reshape, {x}}, {i32, {{4}, {1}}})), "x[:, None]");
  EXPECT_EQ(
      WRITTEN(
          i32,
          s.add({.code = Reduce, .operands = {s.add({Reshape, {x}}, {i32, {{2}, {2}}})}, .axis = 1, .combiner = Max},
                {i32, {{2}}})),
      "ct.max(ct.reshape(x, (2, 2)), axis=1)");
  EXPECT_EQ(WRITTEN(f32, s.apply(Ne, {x, x})), "ct.isnan(x)");
}

TEST(Literals, AreShortAndExact) {
  auto text = [](DType dtype, double value) { return literalText(dtype, encodeFloat(dtype.scalar, value)); };
  EXPECT_EQ(text(f32, 0.1), "0.1");
  EXPECT_EQ(text(f32, 1e-5), "1e-05");
  EXPECT_EQ(text(f32, -3.4028234663852886e38), "-3.4028235e+38");
  EXPECT_EQ(text(f32, -0.0), "-0.0");
  EXPECT_EQ(text(f32, -HUGE_VAL), "-math.inf");
  EXPECT_EQ(text(f16, 65504), "65504.0");
  EXPECT_EQ(text(f64, 0.1F), "0.10000000149011612");
  EXPECT_EQ(literalText(f32, 0x7FC00000), "math.nan");
  EXPECT_EQ(literalText(u32, 4000000000), "4000000000");
  EXPECT_EQ(literalText(i64, uint64_t{1} << 63), "-9223372036854775808");
}

TEST(Literals, OfEveryHalfReadBack) {
  for (uint64_t bits = 0; bits < 0x7C00; bits += 7)
    ASSERT_EQ(encodeFloat(f16.scalar, static_cast<float>(std::stod(literalText(f16, bits)))), bits);
}

} // namespace
} // namespace tilescope::emit
