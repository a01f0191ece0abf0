#include "core/emit/python_text.h"
#include "tests/emit/emitted.h"

namespace tilescope::emit {
namespace {

using namespace tile;
using testing::HasSubstr;
using testing::Not;
using Kind = LaunchExpr::Kind;

/// out[i] = helper(in[i]), where the helper multiplies by `factor`.
Sketch scaling(double factor) {
  Sketch s;
  const int in = s.array("in", f32), out = s.array("out", f32);
  s.function("unused", 1, [](Sketch&, Ids v) { return v[0]; });
  const int helper =
      s.function("scaled", 1, [&](Sketch& f, Ids v) { return f.apply(Opcode::Mul, {v[0], f.constant(factor, f32)}); });
  const ValueId i = s.lanes();
  s.scatter(out, {i, s.add({.code = Opcode::Call, .operands = {s.gather(in, i)}, .target = helper}, {f32, {{4}}})});
  return s;
}

TEST(Module, PrintsEachHelperOnceAndOnlyIfUsed) {
  const Program twice = scaling(2).finish(), thrice = scaling(3).finish();
  const std::string text = emitModule("k.cu", {{.name = "a", .programs = {&twice}},
                                               {.name = "b", .programs = {&thrice}},
                                               {.name = "c", .programs = {&twice}}})
                               .text;
  EXPECT_THAT(text, HasSubstr("def scaled(x):\n    return x * 2.0\n\n\ndef scaled_2(x):\n    return x * 3.0\n"));
  for (const char* absent : {"scaled_3", "unused", "def sync", "_scratch", "import struct", "RELAXED"})
    EXPECT_THAT(text, Not(HasSubstr(absent)));
}

TEST(Module, PassesAConstantToAHelperOnlyIfNothingFolds) {
  Sketch s;
  const int out = s.array("out", f32);
  s.function("quotient", 2, [](Sketch& f, const Ids& v) { return f.apply(Opcode::TrueDiv, v); });
  s.function("product", 2, [](Sketch& f, Ids v) {
    return f.apply(Opcode::Mul, {v[0], f.apply(Opcode::TrueDiv, {f.constant(1, f32), v[1]})});
  });
  const ValueId x = s.scalar("x", f32), zero = s.constant(0, f32);
  for (const auto& [function, first] : {std::pair(0, x), {1, x}, {0, zero}})
    s.scatter(out,
              {s.constant(0), s.add({.code = Opcode::Call, .operands = {first, zero}, .target = function}, {f32})});
  EXPECT_EQ(kernelOf(s), R"(
ct.scatter(out, 0, quotient(x, 0.0))
ct.scatter(out, 0, product(x, _runtime(0.0)))
ct.scatter(out, 0, quotient(0.0, _runtime(0.0))))");
}

TEST(Module, GivesKernelsLegalAndDistinctNames) {
  const Program program = scaling(2).finish();
  std::vector<KernelToEmit> kernels{{"sum"},      {"lambda"}, {"len"}, {"m", "16, float"}, {"m", "32, float"},
                                    {"one", "8"}, {"f"},      {"f"},   {"launch_f"},       {"\xCE\xB1$"},
                                    {"scaled"}};
  for (KernelToEmit& kernel : kernels) kernel.programs = {&program};
  const Module module = emitModule("k.cu", kernels);
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const EmittedKernel& kernel : module.kernels) names.push_back(kernel.pythonName);
  EXPECT_THAT(names, testing::ElementsAre("sum", "lambda_", "len_", "m_16_float", "m_32_float", "one", "f", "f_2",
                                          "launch_f_", "u03b1_", "scaled"));
  EXPECT_THAT(module.text, HasSubstr("def scaled_2(x):"));
  EXPECT_THAT(module.text, HasSubstr("\nlaunch_len = launch_len_\n"));
}

TEST(Module, KeepsUsersTextInCommentsAndStrings) {
  const std::string text = "\"\"\"\nevil()\r\\\xFF\xE2\x80\xA8 # coding: utf-7 \\";
  Program program = scaling(2).finish();
  program.conditions = {{LaunchExpr::leaf(Kind::Grid), number(9), text}};
  const Module module = emitModule(text, {{"k", text, {}, text, {&program}}}, {text});
  EXPECT_FALSE(identifiersIn(module.text).contains("evil"));
  EXPECT_THAT(module.text, HasSubstr(R"(ValueError("\"\"\"\nevil()\u000d\\\ufffd\u2028 # coding: utf-7 \\"))"));
  EXPECT_THAT(module.text, testing::StartsWith("\"\"\"cuTile"));
}

TEST(Module, WithoutKernelsHasOnlyItsRemarks) {
  EXPECT_EQ(emitModule("k.cu", {}, {"k was refused."}).text,
            "\"\"\"cuTile kernels converted from k.cu by tilescope.\"\"\"\n\n# k was refused.\n");
}

TEST(Launcher, RenamesOnlyTheParametersThatItMust) {
  Sketch s;
  for (const char* name : {"grid", "grid_", "in", "len", "k", "tiles", ""}) s.parameter(name, i32);
  s.parameter("table", f32, Parameter::Kind::Symbol);
  EXPECT_THAT(moduleOf(s), HasSubstr("def launch_k(grid, block, grid_2, grid_, in_, len, k_, tiles, unnamed, *, "
                                     "shared_bytes=0, stream=None, table=None):"));
}

TEST(Launcher, ChecksThenLaunches) {
  Sketch s;
  const LaunchExpr n = LaunchExpr::leaf(Kind::Parameter, s.parameter("n", u32));
  const LaunchExpr covered =
      LaunchExpr::binary(Kind::Min, n, LaunchExpr::leaf(Kind::Grid) * LaunchExpr::leaf(Kind::Block));
  const int x = s.array("x", f32, View{number(1), {covered}, {number(2)}}), w = s.array("w", f32),
            y = s.array("y", f32);
  s.argument({"n", Argument::Kind::Scalar, i32, -1, 0});
  s.program.grid = {LaunchExpr::binary(Kind::CeilDiv, covered, number(8))};
  s.program.conditions = {{number(2), n, "n must be at least 2"}};
  s.program.mayCoincide = {{1, 3, Aliasing::Remedy::Copy}};
  const ValueId i = s.lanes();
  s.scatter(y, {i, s.apply(Opcode::Add, {s.gather(x, i), s.gather(w, i)})});
  EXPECT_EQ(launcherOf(s), R"(
grid, block = _dim3(grid), _dim3(block)
if block != (4, 1, 1):
    raise ValueError(f"the kernel was converted for blocks of (4, 1, 1), not {block}")
launch = _Launch(stream)
n = _integer("n", n, signed=False)
x = launch.array("x", x, "float32")
w = launch.array("w", w, "float32")
y = launch.array("y", y, "float32", written=True)
if min(grid) <= 0:
    return
covered_n = min(n, grid[0] * 4)
tiles = (ct.cdiv(covered_n, 8),)
if tiles[0] <= 0 and n >= 0:
    return
if n < 2:
    raise ValueError("n must be at least 2")
x = _view(x, "float32", (covered_n,), (2,), offset=1)
w = _flat(w, "float32")
y = _flat(y, "float32")
_check_apart(y, x, starts="shifted")
_check_apart(y, w)
x = _unaliased(launch, x, y)
launch.run(k, tiles, x, w, y, _signed(n, 32)))");
}

TEST(Launcher, TriesEachProgramOfAChainInTurn) {
  const auto programOf = [](bool isWide) {
    Sketch s;
    const LaunchExpr n = LaunchExpr::leaf(Kind::Parameter, s.parameter("n", i32));
    const int y = s.array("y", f32);
    s.program.arguments[y].isWide = isWide;
    const DType index = isWide ? DType{ScalarType::I64} : i32;
    const ValueId size = s.program.arguments[s.argument({"size", Argument::Kind::Size, index, -1, -1, n * n})].value;
    s.scatter(y, {size, s.gather(y, size)});
    return s.finish();
  };
  const LaunchExpr n = LaunchExpr::leaf(Kind::Parameter, 0);
  Program whole = programOf(false), chunked = whole, general = programOf(true);
  general.role = "general";
  general.purpose = "any launch";
  general.conditions = {{number(1), n, "n must be positive"}};
  chunked.role = "chunked";
  chunked.suits = {{number(0), n}, {LaunchExpr::leaf(Kind::Bytes, 1), number(4096)}};
  chunked.fallback = std::make_shared<Program>(general);
  whole.suits = {chunked.suits[0], {n, number(8)}, chunked.suits[1]};
  whole.fallback = std::make_shared<Program>(chunked);
  const std::string text = emitModule("k.cu", {{.name = "k", .programs = {&whole}}}).text;
  EXPECT_THAT(
      text, HasSubstr("def k_general(y: ct.IndexedWithInt64, size: ct.ScalarInt64):\n    \"\"\"As k, for any launch."));
  EXPECT_THAT(text, HasSubstr(R"(
    if n < 0 or y.nbytes > 4096:
        tiles = (grid[0],)
        if n < 1:
            raise ValueError("n must be positive")
        y = _flat(y, "float32", wide=True)
        launch.run(k_general, tiles, y, _integer("size", n * n, bits=64))
        return
    if n > 8:
        tiles = (grid[0],)
        y = _flat(y, "float32")
        launch.run(k_chunked, tiles, y, _integer("size", n * n))
        return
    tiles = (grid[0],)
    y = _flat(y, "float32")
    launch.run(k, tiles, y, _integer("size", n * n))
)"));
  whole.suits = {{n, number(8)}};
  EXPECT_THAT(
      emitModule("k.cu", {{.name = "k", .programs = {&whole}}}).text,
      testing::ContainsRegex("if n <= 8:.*run.k, .*if n >= 0 and y.nbytes <= 4096:.*run.k_chunked, .*run.k_general"));
}

TEST(Launcher, DispatchesOnTheBlockShape) {
  const Program narrow = scaling(2).finish();
  Program square = narrow;
  square.block = {2, 2, 1};
  const std::string text = emitModule("k.cu", {{.name = "k", .programs = {&narrow, &square}}}).text;
  EXPECT_THAT(text, testing::ContainsRegex("if block == .2, 2, 1.:.*launch.run.k_block2x2, "));
  EXPECT_THAT(text, HasSubstr("blocks of (4, 1, 1) or (2, 2, 1), not {block}"));
}

} // namespace
} // namespace tilescope::emit
