#include "core/prepare/passes.h"

#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;

/// The thread that a shuffle reads, by the rules of PTX's `shfl.sync`. A source outside the group of `width` threads
/// gives the thread itself, except that xor may reach into earlier groups.
ValueId sourceThread(Builder& builder, const Op& shuffle, ValueId thread) {
  const auto number = [&](int64_t value) { return builder.integer(ScalarType::I32, value); };
  const auto apply = [&](Opcode code, ValueId a, ValueId b) { return builder.apply(code, {a, b}); };
  const ValueId last = apply(Opcode::And, apply(Opcode::Sub, shuffle.operands[3], number(1)), number(warpSize - 1));
  const ValueId amount = apply(Opcode::And, shuffle.operands[2], number(warpSize - 1));
  const ValueId inGroup = apply(Opcode::And, thread, last);
  ValueId source = 0;
  ValueId isValid = 0;
  switch (shuffle.code) {
  case Opcode::ShuffleIndex:
    return apply(Opcode::Add, apply(Opcode::Sub, thread, inGroup), apply(Opcode::And, amount, last));
  case Opcode::ShuffleUp:
    source = apply(Opcode::Sub, thread, amount);
    isValid = apply(Opcode::SGe, inGroup, amount);
    break;
  case Opcode::ShuffleDown:
    source = apply(Opcode::Add, thread, amount);
    isValid = apply(Opcode::SLe, apply(Opcode::Add, inGroup, amount), last);
    break;
  default:
    source = apply(Opcode::Xor, thread, amount);
    isValid = apply(Opcode::Or, apply(Opcode::SLe, amount, last),
                    apply(Opcode::SLe, source, apply(Opcode::Or, thread, last)));
  }
  return builder.apply(Opcode::Select, {isValid, source, thread});
}

} // namespace

void flattenThreads(Kernel& kernel) {
  const int threads = fuseThreadAxes(kernel);
  const int64_t count = kernel.axes[threads].extent.value;
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (!isShuffle(op.code)) return std::nullopt;
    const ScalarType type = kernel.typeOf(op.result());
    const ValueId offered =
        op.operands.size() > shufflePredicate
            ? builder.apply(Opcode::Select, {op.operands[shufflePredicate], op.operands[1], builder.constant(type, 0)})
            : op.operands[1];
    const auto read = [&](ValueId source) {
      return builder.append({.code = Opcode::At, .operands = {offered, source}, .axes = axisBit(threads)}, type);
    };
    const ValueId own = builder.index(threads);
    const ValueId source = sourceThread(builder, op, own);
    if (count % warpSize == 0) return std::vector{read(source)};
    // A GPU reads zero from the lanes that the last warp lacks.
    const ValueId exists = builder.apply(Opcode::SLt, {source, builder.integer(ScalarType::I32, count)});
    const ValueId found = read(builder.apply(Opcode::Select, {exists, source, own}));
    return std::vector{builder.apply(Opcode::Select, {exists, found, builder.constant(type, 0)})};
  });
}

} // namespace tilescope::prepare
