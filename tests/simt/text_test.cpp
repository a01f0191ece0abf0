#include "core/simt/builder.h"
#include "core/simt/text.h"

#include <gmock/gmock.h>
#include <random>

namespace tilescope::simt {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr std::string_view everything = R"(kernel scale "16, float" @1:1-9:2 {
  param x: tile<ptr<f32>> "float *"
  param n: tile<i32> "unsigned int" unsigned
  symbol table: tile<ptr<i16>> bytes(4) initial(00ff10a0)
  buffer x: f32 memory_space(global) param(x)
  buffer table: i16 unsigned memory_space(constant) param(table)
  buffer s: f32 memory_space(shared) bytes(128) @2#3:4-3:20
  buffer s.1: i8 memory_space(shared) dynamic
  thread_model {
    axis old: retired(2) extent(resident)
    axis row: parallel(0) extent((grid(0) * block(1)) - -3)
    axis k: loop(0) extent(min(ceil_div(param(n), 4), shared_bytes + 1))
  }
  assume param(n) <= max(floor_div(grid(2), 2), 7) "say \22no\22\0a"
  function twice (%a: f32) {
    %0: f32 = fadd %a, %a
    yield %0
  }
  parallel_region {
    %i: i32 = index row @3:11-3:22<1#7:3-7:9<8:1-8:2 @4:1-4:2
    %n: i32 unsigned = param n
    %0: i1 = ult %i, %n
    %v: f32, %"v[1] \c3\a9": f32 = load x[%i] when %0 volatile
    %v.1: f32 = call twice %v
    %sum: f32 = reduce fadd %v.1, %0 axes(row, k)
    %1: i32 = BLOCK_DIM[z]
    %2: i32 = add %i, %1 nsw bits(0x5) target(3) combiner(smax)
    %r: f32 = for %i, %n, %n, %sum (%k: i32, %carried: f32) {
      yield %carried
    }
    %last: i32 = loop %i @5:1-6:2 (%j: i32) {
      exit_unless %0, %j
      barrier
      yield %2
    }
    if %0 {
      store s[%i], %r, %v when %0 axes(row)
      yield @6:1-6:2
    } else {
      %3: f32 = const 0.1
      %4: f32 = atomic fmax x[%i], %3 when %0
    }
    if %0 {
      %5: i1 = present x
    }
  }
}
)";

Kernel parsed(std::string_view text) {
  auto kernel = parseKernel(text);
  if (!kernel) throw std::runtime_error(kernel.error());
  return *kernel;
}

std::string errorOf(const std::string& text) {
  const auto kernel = parseKernel(text);
  return kernel ? "no error" : kernel.error();
}

std::string withOps(const std::string& ops) { return "kernel k {\nparallel_region {\n" + ops + "\n}\n}"; }

TEST(SimtText, PrintsWhatItParsed) { EXPECT_EQ(printKernel(parsed(everything)), everything); }

TEST(SimtText, FillsTheFields) {
  const Kernel kernel = parsed(everything);
  EXPECT_EQ(kernel.instantiation, "16, float");
  EXPECT_EQ(kernel.parameters[2],
            (Parameter{"table", Parameter::Kind::Symbol, ScalarType::I16, false, "", 4, {0, 255, 16, 160}}));
  EXPECT_EQ(kernel.buffers[2],
            (Buffer{"s", MemorySpace::Shared, ScalarType::F32, false, -1, 128, false, {2, 3, 4, 3, 20}}));
  EXPECT_EQ(kernel.buffers[3].name, "s");
  EXPECT_EQ(kernel.assumptions[0].message, "say \"no\"\n");
  EXPECT_EQ(kernel.region.ops[0].origins[0].inlinedAt[0], (SourceRange{1, 7, 3, 7, 9}));
  EXPECT_EQ(kernel.region.ops[5].axes, axisBit(1) | axisBit(2));
}

TEST(SimtText, CanLeaveOriginsOut) {
  EXPECT_THAT(printKernel(parsed(everything), {.origins = false}), testing::Not(HasSubstr("@")));
}

TEST(SimtText, SuppliesDefaults) {
  const Kernel kernel = parsed(R"(kernel k {
    param x: ptr<f32> // A comment.
    buffer x: f32
    parallel_region { %i = index thread_y; %v = load x[%i]; %c = flt %v, %v; if %c { store x[%i], %v when %c } }
  })");
  EXPECT_EQ(kernel.axes, launchAxes());
  EXPECT_THAT(printKernel(kernel), HasSubstr("buffer x: f32 memory_space(global) param(x)"));
  EXPECT_THAT(printKernel(kernel),
              HasSubstr("%0: i1 = const true\n    %v: f32 = load x[%i] when %0\n    %c: i1 = flt"));
}

TEST(SimtText, KeepsConstantsAndNamesExactly) {
  const std::vector<std::string> names{"", "x", "x.1", "7", "a b", "\"\\", {'\0', '\xff', '\n'}, "unsigned", "%"};
  std::mt19937_64 random(1);
  Kernel kernel;
  kernel.name = "operator()";
  Builder builder(kernel, kernel.region);
  for (const ScalarTypeInfo& type : scalarTypes()) {
    std::vector<uint64_t> patterns{0, 1, ~uint64_t{0}, uint64_t{1} << (type.bits - 1)};
    if (isFloat(type.type))
      for (const double value : {0.1, 1e30, HUGE_VAL, -HUGE_VAL}) patterns.push_back(encodeFloat(type.type, value));
    while (patterns.size() < 300) patterns.push_back(random());
    for (const uint64_t bits : patterns) {
      const ValueId value = builder.constant(type.type, truncateBits(type.type, bits));
      kernel.values[value].name = names[random() % names.size()];
    }
  }
  builder.yield();
  EXPECT_TRUE(parsed(printKernel(kernel)) == kernel);
}

TEST(SimtText, ErrorsSayWhere) {
  EXPECT_EQ(errorOf(""), "1:1: expected 'kernel'");
  EXPECT_EQ(errorOf(withOps("%a = frob")), "3:6: unknown opcode");
  EXPECT_EQ(errorOf(withOps("%a = neg %b")), "3:11: unknown value 'b'");
  EXPECT_EQ(errorOf(withOps("%a = const 1")), "3:2: this value needs a type");
  EXPECT_EQ(errorOf(withOps("%a: i8 = const 256")), "3:16: expected a constant of type i8");
  EXPECT_EQ(errorOf(withOps("%a = grid_dim 0\n%a = grid_dim 0")), "4:2: 'a' is defined twice");
  EXPECT_EQ(errorOf(withOps("%a = grid_dim 0\n %b = fneg %a")), "4:2: fneg cannot have the type (i32) -> (i32)");
}

TEST(SimtText, RefusesEndlessNesting) {
  std::string ops = "%c: i1 = const true\n";
  for (int level = 0; level < 100000; ++level) ops += "if %c {";
  EXPECT_THAT(errorOf(withOps(ops)), HasSubstr("nested too deeply"));
  EXPECT_THAT(errorOf("kernel k { assume " + std::string(100000, '(')), HasSubstr("nested too deeply"));
}

TEST(SimtText, DamagedTextGivesAKernelOrAnError) {
  std::mt19937 random(1);
  for (size_t at = 0; at < everything.size(); ++at) {
    const std::string head(everything.substr(0, at));
    const std::string tail(everything.substr(at + 1));
    for (const std::string& text :
         {head, head + tail, (head + everything[random() % everything.size()]).append(tail)}) {
      if (const auto kernel = parseKernel(text))
        EXPECT_TRUE(parsed(printKernel(*kernel)) == *kernel) << text;
      else
        EXPECT_THAT(kernel.error(), ContainsRegex("^[0-9]+:[0-9]+: ."));
    }
  }
}

} // namespace
} // namespace tilescope::simt
