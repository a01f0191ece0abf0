#include "core/tile/ir/printer.h"
#include "tests/tile/sketch.h"

#include <gtest/gtest.h>

namespace tilescope::tile {
namespace {

TEST(TilePrinter, ShowsTypesInTileIrSpelling) {
  Sketch s;
  const ValueId n = s.scalar("n");
  const LaunchExpr extent = LaunchExpr::leaf(LaunchExpr::Kind::Parameter, 0);
  const int a = s.array("a", f16, View{number(0), {extent, number(8)}, {extent + number(1), number(1)}});
  s.forLoop(n, {}, [&](Ids v) {
    s.add({.code = Opcode::Load, .operands = {v[0], v[0]}, .target = a, .padding = Padding::Zero}, {f16, {{4}, {8}}});
    return Ids{};
  });
  EXPECT_EQ(printProgram(s.finish(), "rows"), R"(entry @rows(
    %n.0: tile<i32> = n
    @a: tile<ptr<f16>> = a as tensor_view<?x8xf16, strides=[?,1]> offset(0) shape(n, 8) strides((n + 1), 1)
) block(4, 1, 1) grid(grid.x) lanes(4) {
  %1: tile<i32> = const 0
  %2: tile<i32> = const 1
  for %1, %n.0, %2 (%k.3: tile<i32>) {
    %4: tile<4x8xf16> = load @a padding(zero) %k.3, %k.3
    yield
  }
  yield
}
)");
}

} // namespace
} // namespace tilescope::tile
