#include "core/base/control_views.h"
#include "core/base/walk.h"
#include "core/tile/legalise/rewrites.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

/// The counter becomes the first carried value.
void turnIntoWhile(Program& program, Op& op) {
  const LoopView loop(op);
  std::vector<Op>& ops = loop.body().ops;
  const auto newOp = [&](Opcode code, ValueId other, Type type) {
    program.values.push_back({std::move(type)});
    return Op{code, {loop.counter(), other}, {static_cast<ValueId>(program.values.size() - 1)}, {}, op.origins};
  };
  const Op test = newOp(Opcode::Lt, loop.end(), {boolType});
  Op exit{.code = Opcode::ExitUnless, .operands = {test.result()}, .origins = op.origins};
  exit.operands.insert(exit.operands.end(), loop.carried().begin(), loop.carried().end());
  ops.insert(ops.begin(), {test, exit});

  auto advance = std::ranges::find_if(ops, [&](const Op& inner) {
    return inner.code == Opcode::Add && inner.operands == std::vector{loop.counter(), loop.step()};
  });
  if (advance == ops.end())
    advance = ops.insert(ops.end() - 1, newOp(Opcode::Add, loop.step(), program.typeOf(loop.counter())));
  ops.back().operands.insert(ops.back().operands.begin(), advance->result());

  std::vector<ValueId> initial{loop.start()};
  initial.insert(initial.end(), loop.initial().begin(), loop.initial().end());
  op.code = Opcode::While;
  op.operands = std::move(initial);
}

} // namespace

void useWhileLoops(Program& program) {
  const auto isOrdered = [&](const Op& op) { return accessesArray(op.code) && program.arguments[op.target].ordered; };
  walk(program.region, [&](Op& op) {
    if (op.code == Opcode::For && anyWithin(op, isOrdered)) turnIntoWhile(program, op);
  });
}

} // namespace tilescope::tile
