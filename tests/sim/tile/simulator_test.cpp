#include "core/sim/tile/tile_simulator.h"
#include "core/tile/ir/verifier.h"
#include "tests/tile/sketch.h"

#include <cstring>
#include <gmock/gmock.h>

namespace tilescope::tile {
namespace {

using enum Opcode;
using Failure = sim::TileFailure::Kind;
using Ints = std::vector<int32_t>;
using testing::ElementsAre;

sim::Argument holding(const Ints& values) {
  sim::Argument argument{.memory = std::vector<uint8_t>(values.size() * 4)};
  if (!values.empty()) std::memcpy(argument.memory.data(), values.data(), argument.memory.size());
  return argument;
}

class TileSimulator : public testing::Test {
protected:
  std::optional<Failure> run(int64_t maxSteps = 100'000, const std::stop_token& stop = {}) {
    const Program program = s.finish();
    EXPECT_EQ(verify(program), std::nullopt);
    const auto result = sim::runTiles(program, launch, maxSteps, stop);
    return result ? std::nullopt : std::optional(result.error().kind);
  }

  /// The first elements of `out` after a run.
  Ints output(size_t count) {
    EXPECT_EQ(run(), std::nullopt);
    Ints values(count);
    std::memcpy(values.data(), launch.arguments[0].memory.data(), count * 4);
    return values;
  }

  Ints elementsOf(ValueId tile) {
    const int64_t count = elementCount(s.program.typeOf(tile).shape);
    s.scatter(out, {s.lanes(count), s.add({Reshape, {tile}}, {i32, {{count}}})});
    return output(count);
  }

  int input(const Ints& values, std::optional<View> view = {}) {
    launch.arguments.push_back(holding(values));
    return s.array("in", i32, std::move(view));
  }

  /// 0, 1, 2... in two dimensions.
  ValueId counting(int64_t rows, int64_t columns) {
    return s.add({Reshape, {s.lanes(rows * columns)}}, {i32, {{rows}, {columns}}});
  }

  ValueId load(int array, int row, int column, Padding padding) {
    return s.add({.code = Load, .operands = {s.constant(row), s.constant(column)}, .target = array, .padding = padding},
                 {i32, {{2}, {2}}});
  }

  Sketch s;
  int out = s.array("out", i32);
  sim::Launch launch{.block = {4, 1, 1}, .arguments = {holding(Ints(16))}};
  const View threeByThree{number(1), {number(3), number(3)}, {number(4), number(1)}};
  const Ints twelve{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
};

TEST_F(TileSimulator, RearrangesTiles) {
  EXPECT_EQ(elementsOf(s.apply(Add, {counting(2, 1), counting(1, 4)})), (Ints{0, 1, 2, 3, 1, 2, 3, 4}));
  EXPECT_EQ(elementsOf(s.add({.code = Permute, .operands = {counting(2, 4)}, .order = {1, 0}}, {i32, {{4}, {2}}})),
            (Ints{0, 4, 1, 5, 2, 6, 3, 7}));
  EXPECT_EQ(elementsOf(s.add({Extract, {counting(2, 4), s.constant(0), s.constant(1)}}, {i32, {{2}, {2}}})),
            (Ints{2, 3, 6, 7}));
  EXPECT_EQ(elementsOf(s.add({.code = Cat, .operands = {counting(2, 2), s.constant(9, i32, {{2}, {2}})}, .axis = 1},
                             {i32, {{2}, {4}}})),
            (Ints{0, 1, 9, 9, 2, 3, 9, 9}));
}

TEST_F(TileSimulator, ReducesScansAndMultiplies) {
  EXPECT_EQ(elementsOf(s.add({Reduce, {counting(2, 4)}}, {i32, {{4}}})), (Ints{4, 6, 8, 10}));
  EXPECT_EQ(elementsOf(s.add({.code = Reduce, .operands = {counting(2, 4)}, .axis = 1, .combiner = Max}, {i32, {{2}}})),
            (Ints{3, 7}));
  EXPECT_EQ(elementsOf(s.add({.code = Scan, .operands = {counting(2, 4)}, .axis = 1}, {i32, {{2}, {4}}})),
            (Ints{0, 1, 3, 6, 4, 9, 15, 22}));
  const ValueId a = s.add({AsType, {counting(2, 4)}}, {f16, {{2}, {4}}});
  const ValueId b = s.add({AsType, {counting(4, 2)}}, {f16, {{4}, {2}}});
  const ValueId product = s.add({Mma, {a, b, s.constant(100, f32, {{2}, {2}})}}, {f32, {{2}, {2}}});
  EXPECT_EQ(elementsOf(s.add({AsType, {product}}, {i32, {{2}, {2}}})), (Ints{128, 134, 176, 198}));
}

TEST_F(TileSimulator, CallsFunctionsOnTiles) {
  s.function("f", 2, [](Sketch& f, Ids v) { return f.apply(Add, {f.apply(Mul, {v[0], v[1]}), f.constant(1, f32)}); });
  const ValueId called = s.apply(Call, {s.add({AsType, {s.lanes()}}, {f32, {{4}}}), s.constant(3, f32)});
  EXPECT_EQ(elementsOf(s.add({AsType, {called}}, {i32, {{4}}})), (Ints{1, 4, 7, 10}));
}

TEST_F(TileSimulator, PadsWithZerosOrGarbage) {
  const int in = input(twelve, threeByThree);
  EXPECT_EQ(elementsOf(load(in, 0, 1, Padding::Zero)), (Ints{3, 0, 7, 0}));
  EXPECT_THAT(elementsOf(load(in, 1, 0, Padding::Undetermined)),
              ElementsAre(9, 10, testing::Gt(1 << 30), testing::Gt(1 << 30)));
  load(in, 2, 0, Padding::Zero);
  EXPECT_EQ(run(), Failure::Undefined);
}

TEST_F(TileSimulator, StopsWhereAnyLaneDividesByZero) {
  s.scatter(out, {s.lanes(), s.apply(Mod, {s.constant(12), s.lanes()})});
  EXPECT_EQ(run(), Failure::Undefined);
}

TEST_F(TileSimulator, StoresOnlyInsideTheView) {
  s.program.arguments[out].view = threeByThree;
  s.effect({Store, {s.constant(7, i32, {{2}, {2}}), s.constant(0), s.constant(1)}});
  EXPECT_EQ(output(9), (Ints{0, 0, 0, 7, 0, 0, 0, 7, 0}));
}

TEST_F(TileSimulator, IgnoresIndicesOutsideAnArray) {
  const ValueId index = s.apply(Sub, {s.lanes(), s.constant(1)});
  EXPECT_EQ(elementsOf(s.gather(input({5, 6}), index)), (Ints{0, 5, 6, 0}));
  s.scatter(out, {index, s.constant(9), s.apply(Ne, {index, s.constant(1)})});
  EXPECT_EQ(output(4), (Ints{9, 5, 9, 0}));
}

TEST_F(TileSimulator, RunsAtomicsLaneByLane) {
  const int counter = input({10});
  const ValueId first = s.constant(0, i32, {{4}});
  s.add({.code = Atomic, .operands = {first, s.constant(2)}, .target = counter}, {i32, {{4}}});
  EXPECT_EQ(elementsOf(s.add({.code = AtomicCas, .operands = {first, s.constant(18), s.constant(1)}, .target = counter},
                             {i32, {{4}}})),
            (Ints{18, 1, 1, 1}));
}

TEST_F(TileSimulator, CarriesValuesAllAtOnce) {
  const Ids fibonacci = s.forLoop(s.constant(10), {s.constant(0), s.constant(1)},
                                  [&](Ids v) { return Ids{v[2], s.apply(Add, {v[1], v[2]})}; });
  const Ids halved = s.whileLoop({fibonacci[0]}, [&](Ids v) {
    s.exitUnless({s.apply(Gt, {v[0], s.constant(10)}), v[0]});
    return Ids{s.apply(Shr, {v[0], s.constant(1)})};
  });
  EXPECT_EQ(elementsOf(fibonacci[0]), Ints{55});
  EXPECT_EQ(elementsOf(halved[0]), Ints{6});
}

TEST_F(TileSimulator, FillsScratchWithGarbageAndKeepsFewBlocksResident) {
  s.program.grid = {LaunchExpr::leaf(LaunchExpr::Kind::Resident)};
  EXPECT_EQ(elementsOf(s.add({NumBlocks}, {i32})), Ints{3});
  EXPECT_THAT(elementsOf(s.gather(s.scratch(i32, number(4)), s.lanes())), testing::Each(testing::Gt(1 << 30)));
}

TEST_F(TileSimulator, EndsAnEndlessLoop) {
  s.whileLoop({}, [&](const Ids& v) { return s.exitUnless({s.constant(1, boolType)}), v; });
  EXPECT_EQ(run(), Failure::TooLong);
  std::stop_source source;
  source.request_stop();
  EXPECT_EQ(run(INT64_MAX, source.get_token()), Failure::Stopped);
}

TEST_F(TileSimulator, RejectsWhatTheLauncherWould) {
  const int in = input(twelve, threeByThree);
  auto outcome = [&](const std::function<void()>& change) {
    const auto before = std::pair(s, launch);
    change();
    const std::optional<Failure> failure = run();
    std::tie(s, launch) = before;
    return failure;
  };
  EXPECT_EQ(outcome([] {}), std::nullopt);
  EXPECT_EQ(outcome([&] { launch.block = {8, 1, 1}; }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { launch.grid = {1 << 24, 1, 1}; }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { launch.arguments[0].isNull = true; }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { launch.arguments[1] = holding(Ints(11)); }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { s.program.arguments[in].view->strides[0] = number(-4); }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { s.program.arguments[in].view = View{number(99), {number(-1)}, {number(1)}}; }), std::nullopt);
  EXPECT_EQ(outcome([&] { s.program.conditions = {{number(2), number(1), "no"}}; }), Failure::Rejected);
  EXPECT_EQ(outcome([&] { s.argument({"n", Argument::Kind::Size, i32, -1, -1, number(int64_t{1} << 31)}); }),
            Failure::Rejected);
}

TEST_F(TileSimulator, LaunchesNothingForAnEmptyGrid) {
  s.program.grid = {number(1)};
  launch.grid = {1, 0, 1};
  EXPECT_EQ(elementsOf(s.constant(5)), Ints{0});
}

TEST_F(TileSimulator, TakesASymbolsInitialiserUnlessItIsGiven) {
  const int table = input({});
  s.program.parameters[1] = {"table", Parameter::Kind::Symbol, ScalarType::I32, false, "", 4, {7, 0, 0, 0}};
  EXPECT_EQ(elementsOf(s.gather(table, s.constant(0))), Ints{7});
  s.program.parameters[1].initial.clear();
  EXPECT_EQ(run(), Failure::Rejected);
  launch.arguments[1] = holding({8});
  EXPECT_EQ(output(1), Ints{8});
}

} // namespace
} // namespace tilescope::tile
