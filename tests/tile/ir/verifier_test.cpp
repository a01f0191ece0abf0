#include "core/tile/ir/verifier.h"
#include "tests/tile/sketch.h"

#include <gmock/gmock.h>

namespace tilescope::tile {
namespace {

using enum Opcode;
using testing::HasSubstr;

class TileVerifier : public testing::Test {
protected:
  std::string verdict() const { return verify(s.finish()).value_or("fine"); }

  /// Of the program with what `change` adds, which is then taken back.
  std::string verdictWith(const std::function<void()>& change) {
    const Sketch before = s;
    change();
    std::string result = verdict();
    s = before;
    return result;
  }

  Ids read() {
    s.gather(shared, lane);
    return {};
  }

  Ids write() {
    s.scatter(shared, {lane, lane});
    return {};
  }

  Ids sync() {
    s.sync(gate);
    return {};
  }

  Sketch s;
  int floats = s.array("x", f32), shared = s.scratch(i32, number(4)), gate = s.gate();
  ValueId lane = s.lanes(), x = s.gather(floats, lane), yes = s.constant(1, boolType), zero = s.constant(0);
};

#define EXPECT_VERDICT(text, ...) EXPECT_THAT(verdictWith([&] { __VA_ARGS__; }), HasSubstr(text))

TEST_F(TileVerifier, ChecksDefinitionsAndRegions) {
  EXPECT_EQ(verdict(), "fine");
  EXPECT_VERDICT("not visible", s.apply(Neg, {s.value({i32})}));
  EXPECT_VERDICT("not visible", s.effect({Neg, {999}, {s.value({i32})}}));
  EXPECT_VERDICT("defined twice", s.effect({Const, {}, {zero}}));
  ValueId inner = 0;
  auto define = [&] { return Ids{inner = s.constant(1)}; };
  EXPECT_VERDICT("not visible", s.branch(yes, define, define), s.apply(Neg, {inner}));
  EXPECT_VERDICT("one yield", s.effect({Yield}));
  EXPECT_VERDICT("exit_unless", s.exitUnless({yes}));
  EXPECT_VERDICT("exit_unless", s.whileLoop({}, [](Ids v) { return v; }));
  EXPECT_VERDICT("does not yield", s.branch(yes, define, [&] { return Ids{x}; }));
  EXPECT_VERDICT("scalar bool", s.branch(s.apply(Lt, {x, x}), define, define));
  EXPECT_VERDICT("changes its type", s.forLoop(zero, {zero}, [&](const Ids&) { return Ids{lane}; }));
  EXPECT_VERDICT("bounds and step", s.forLoop(s.constant(1, u32), {}, [](const Ids&) { return Ids{}; }));
}

TEST_F(TileVerifier, ChecksShapes) {
  EXPECT_VERDICT("power of two", s.lanes(3));
  EXPECT_VERDICT("named extent", s.constant(0, i32, {{4, "TILE"}}));
  EXPECT_VERDICT("do not broadcast", s.apply(Add, {lane, s.lanes(8)}));
  EXPECT_VERDICT("wrong result type", s.add({Neg, {lane}}, {i32}));
  EXPECT_VERDICT("number of elements", s.add({Reshape, {lane}}, {i32, {{8}}}));
  EXPECT_VERDICT("permutation", s.add({.code = Permute, .operands = {lane}, .order = {1}}, {i32, {{4}}}));
  EXPECT_VERDICT("larger", s.add({Extract, {lane, zero}}, {i32, {{8}}}));
  EXPECT_VERDICT("axis", s.add({.code = Reduce, .operands = {lane}, .axis = 1}, {i32}));
  EXPECT_VERDICT("broadcast to the index", s.scatter(floats, {zero, x}));
  EXPECT_VERDICT("rank", s.add({.code = Load, .operands = {zero}, .target = floats}, {f32, {{2}, {2}}}));
}

TEST_F(TileVerifier, ChecksDTypes) {
  EXPECT_VERDICT("dtypes differ", s.apply(Add, {lane, s.constant(1, u32)}));
  EXPECT_VERDICT("does not have it", s.apply(Add, {yes, yes}));
  EXPECT_VERDICT("does not have it", s.apply(Sqrt, {lane}));
  EXPECT_VERDICT("does not have it", s.apply(And, {x, x}));
  EXPECT_VERDICT("does not have it", s.apply(Abs, {s.constant(1, {ScalarType::TF32})}));
  EXPECT_VERDICT("gives a bool", s.add({AsType, {zero}}, {boolType}));
  EXPECT_VERDICT("widths differ", s.add({Bitcast, {zero}}, {i64}));
  EXPECT_VERDICT("exact in float32", s.constant(0.1, f64));
  EXPECT_VERDICT("fine", s.constant(0.5, f64));
  EXPECT_VERDICT("combiner", s.add({.code = Scan, .operands = {x}, .combiner = Xor}, {f32, {{4}}}));
  EXPECT_VERDICT("not int32", s.gather(floats, s.constant(0, i64)));
  auto atomic = [&](int array, Opcode combiner) {
    const DType dtype = s.program.arguments[array].dtype;
    s.add({.code = Atomic, .operands = {zero, s.constant(1, dtype)}, .target = array, .combiner = combiner}, {dtype});
  };
  EXPECT_VERDICT("fine", atomic(floats, Add));
  EXPECT_VERDICT("this atomic", atomic(floats, Max));
  EXPECT_VERDICT("this atomic", atomic(s.array("bytes", u8), Add));
  const ValueId half = s.constant(0, f16, {{2}, {2}}), single = s.constant(0, f32, {{2}, {2}});
  EXPECT_VERDICT("fine", s.apply(Mma, {half, half, single}));
  EXPECT_VERDICT("these dtypes", s.apply(Mma, {single, single, half}));
}

TEST_F(TileVerifier, ChecksArgumentsAndFunctions) {
  EXPECT_VERDICT("int32 or int64", s.scalar("u", u32));
  EXPECT_VERDICT("int32 or int64", s.scalar("d", f64));
  EXPECT_VERDICT("this dtype", s.array("b", {ScalarType::TF32}));
  EXPECT_VERDICT("scratch is not ordered", s.program.arguments[shared].ordered = false);
  EXPECT_VERDICT("not a gate", s.sync(floats));
  EXPECT_VERDICT("fine", s.argument(s.program.arguments[floats]));
  EXPECT_VERDICT("more than one argument", s.scatter(s.argument(s.program.arguments[floats]), {lane, x}));
  EXPECT_VERDICT("no integer parameter", s.program.grid = {LaunchExpr::leaf(LaunchExpr::Kind::Parameter, 0)});
  EXPECT_VERDICT("only elementwise", s.function("f", 0, [](Sketch& f, const Ids&) { return f.add({BlockId}, {i32}); }));
  EXPECT_VERDICT("stand before", s.function("f", 1, [](Sketch& f, const Ids& v) { return f.add({Call, v}, {f32}); }));
}

TEST_F(TileVerifier, WantsASyncOnEveryPath) {
  auto nothing = [] { return Ids{}; };
  auto syncs = [&] { return sync(); };
  EXPECT_VERDICT("fine", read(), read(), sync(), write(), sync(), read());
  EXPECT_VERDICT("no sync", read(), write());
  EXPECT_VERDICT("no sync", write(), read());
  EXPECT_VERDICT("no sync", write(), write());
  EXPECT_VERDICT("no sync", write(), s.branch(yes, syncs, nothing), read());
  EXPECT_VERDICT("fine", write(), s.branch(yes, syncs, syncs), read());
  EXPECT_VERDICT("no sync", write(), s.forLoop(zero, {}, [&](const Ids&) { return sync(); }), read());
}

TEST_F(TileVerifier, WantsASyncRoundLoops) {
  auto loop = [&](const std::function<Ids()>& head, const std::function<Ids()>& tail) {
    s.whileLoop({}, [&](const Ids&) { return head(), s.exitUnless({yes}), tail(); });
  };
  EXPECT_VERDICT("no sync", loop([&] { return write(), sync(); }, [&] { return read(); }));
  EXPECT_VERDICT("fine", loop([&] { return write(), sync(); }, [&] { return read(), sync(); }), read());
  EXPECT_VERDICT("no sync", loop([&] { return write(); }, [&] { return sync(); }), read());
}

TEST_F(TileVerifier, WantsOrderedAccessesOnAllLanesAndOutsideFor) {
  EXPECT_VERDICT("all lanes", s.gather(shared, zero));
  EXPECT_VERDICT("not a gather", s.add({.code = Load, .operands = {zero}, .target = shared}, {i32, {{4}}}));
  EXPECT_VERDICT("`for`", s.forLoop(zero, {}, [&](const Ids&) { return read(); }));
}

} // namespace
} // namespace tilescope::tile
