#include "core/base/diagnostic.h"
#include "tests/emit/emitted.h"

namespace tilescope::emit {
namespace {

using namespace tile;
using enum Opcode;
using testing::HasSubstr;

class Statements : public testing::Test {
protected:
  ValueId plus(ValueId value, int step) { return s.apply(Add, {value, s.constant(step)}); }
  ValueId below(ValueId value, ValueId bound) { return s.apply(Lt, {value, bound}); }
  ValueId read(int index) { return s.gather(out, s.constant(index)); }

  Ids write(ValueId value) {
    s.scatter(out, {s.constant(0), value});
    return {};
  }

  Sketch s;
  int out = s.array("out", i32);
  ValueId n = s.scalar("n");
};

TEST_F(Statements, CarryAValueInOneVariable) {
  const Ids results = s.whileLoop({s.named("i", s.constant(0)), s.named("sum", s.constant(1))}, [&](Ids v) {
    s.exitUnless({below(v[0], n), v[1]});
    const ValueId next = plus(v[0], 1);
    return Ids{next, s.apply(Mul, {v[1], v[0]})};
  });
  write(results[0]);
  EXPECT_EQ(kernelOf(s), R"(
i = 0
sum_ = 1
while i < n:
    sum_ *= i
    i += 1
ct.scatter(out, 0, sum_))");
}

TEST_F(Statements, SwapAtOnce) {
  write(s.forLoop(n, {s.named("a", read(1)), s.named("b", read(2))}, [](Ids v) { return Ids{v[2], v[1]}; })[0]);
  EXPECT_THAT(kernelOf(s), HasSubstr("for k in range(n):\n    a, b = b, a\n"));
}

TEST_F(Statements, KeepAnOldValueThatIsStillNeeded) {
  const ValueId start = s.named("i", read(1));
  const Ids results = s.whileLoop({start}, [&](Ids v) {
    const ValueId next = s.named("i", plus(v[0], 2));
    write(next);
    s.exitUnless({below(next, n), v[0]});
    return Ids{next};
  });
  write(s.apply(Sub, {results[0], start}));
  EXPECT_EQ(kernelOf(s), R"(
i = ct.gather(out, 1)
i_2 = i
while True:
    i_3 = i_2 + 2
    ct.scatter(out, 0, i_3)
    if i_3 >= n:
        break
    i_2 = i_3
ct.scatter(out, 0, i_2 - i))");
}

TEST_F(Statements, HaveNoEmptyBranches) {
  auto nothing = [] { return Ids{}; };
  const ValueId x = s.scalar("x", f32);
  s.branch(below(x, s.constant(1, f32)), nothing, [&] { return write(n); });
  s.branch(
      below(n, s.constant(1)), [&] { return write(s.constant(1)); },
      [&] { return s.branch(below(n, s.constant(2)), [&] { return write(s.constant(2)); }, nothing); });
  EXPECT_EQ(kernelOf(s), R"(
if not (x < 1.0):
    ct.scatter(out, 0, n)
if n < 1:
    ct.scatter(out, 0, 1)
elif n < 2:
    ct.scatter(out, 0, 2))");
}

TEST_F(Statements, DoNotMoveALoadPastAWriteOrIntoALoop) {
  const ValueId first = plus(read(1), 1);
  write(n);
  write(first);
  const ValueId second = read(2);
  s.forLoop(n, {}, [&](const Ids&) { return write(second); });
  EXPECT_THAT(kernelOf(s), testing::StartsWith(R"(
new_out = ct.gather(out, 1) + 1
ct.scatter(out, 0, n)
ct.scatter(out, 0, new_out)
out_value = ct.gather(out, 2)
for )"));
}

TEST_F(Statements, LeaveOutWhatNothingNeeds) {
  s.named("unused", read(1));
  s.forLoop(n, {s.named("dead", read(2))}, [&](Ids v) {
    s.add({.code = Atomic, .operands = {s.constant(0), v[0]}, .target = out}, {i32});
    return Ids{plus(v[1], 1)};
  });
  EXPECT_EQ(kernelOf(s), "\nfor k in range(n):\n    ct.atomic_add(out, 0, k, memory_order=RELAXED)");
}

TEST_F(Statements, KeepTheTwoZerosApart) {
  auto zero = [&](double value) {
    return [&, value] {
      write(n);
      return Ids{s.named("z", s.constant(value, f32))};
    };
  };
  write(s.add({Bitcast, s.branch(below(n, s.constant(0)), zero(0.0), zero(-0.0))}, {i32}));
  EXPECT_THAT(kernelOf(s), HasSubstr("    z = _runtime(-0.0)\n"));
}

TEST_F(Statements, NameTheirSourceLines) {
  s.at(4);
  const ValueId sum = plus(n, 1);
  s.at(5);
  write(sum);
  s.at(7);
  write(n);
  write(n);
  EXPECT_EQ(kernelOf(s),
            "\nct.scatter(out, 0, n + 1)  # lines 4-5\nct.scatter(out, 0, n)  # line 7\nct.scatter(out, 0, n)");

  const Program program = programOf(s);
  const Module module = emitModule("k.cu", {{.name = "k", .programs = {&program}}});
  const std::string before = module.text.substr(0, module.text.find("n + 1"));
  EXPECT_EQ(module.sourceLines[std::ranges::count(before, '\n')], (std::vector{4, 5}));
  EXPECT_EQ(std::ssize(module.sourceLines), std::ranges::count(module.text, '\n'));
}

TEST_F(Statements, AreRefusedWherePythonCouldNotNestThem) {
  std::function<Ids(int)> nest = [&](int loops) {
    return loops == 0 ? write(n) : s.forLoop(n, {}, [&](const Ids&) { return nest(loops - 1); });
  };
  nest(19);
  EXPECT_THAT(kernelOf(s), HasSubstr("for k_19 in"));
  nest(21);
  EXPECT_THROW(kernelOf(s), Refusal);
}

TEST_F(Statements, StayWithinTheLineLength) {
  const ValueId wordy = s.scalar(std::string(50, 'w'));
  ValueId sum = wordy;
  for (int term = 0; term < 40; ++term) sum = s.apply(term % 2 == 0 ? Min : Sub, {sum, s.apply(Mul, {wordy, wordy})});
  write(sum);
  s.program.conditions = {{number(0), LaunchExpr::leaf(LaunchExpr::Kind::Parameter, 2), std::string(300, 'm')}};
  std::istringstream text(moduleOf(s));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), 120U) << line;
}

} // namespace
} // namespace tilescope::emit
