#include "core/simt/kernel.h"

#include "core/base/diagnostic.h"

#include <utility>

namespace tilescope::simt {

std::vector<Axis> launchAxes() {
  std::vector<Axis> axes(6);
  for (int dimension = 0; dimension < 3; ++dimension) {
    const char letter = "xyz"[dimension];
    axes[blockAxis(dimension)] = {std::string("block_") + letter, Axis::Kind::Block, dimension,
                                  LaunchExpr::leaf(LaunchExpr::Kind::Grid, dimension)};
    axes[threadAxis(dimension)] = {std::string("thread_") + letter, Axis::Kind::Thread, dimension,
                                   LaunchExpr::leaf(LaunchExpr::Kind::Block, dimension)};
  }
  return axes;
}

bool Region::operator==(const Region&) const = default;

ValueId Body::addValue(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size() - 1);
}

ScalarType Kernel::accessType(const Op& op) const {
  return typeOf(op.code == Opcode::Load ? op.result() : op.operands[2]);
}

int Kernel::accessWidth(const Op& op) {
  if (op.code == Opcode::Load) return static_cast<int>(op.results.size());
  return op.code == Opcode::Store ? static_cast<int>(op.operands.size()) - 2 : 1;
}

AxisSet Kernel::axesOfKind(Axis::Kind kind) const {
  AxisSet found = 0;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    if (axes[axis].kind == kind) found |= axisBit(static_cast<int>(axis));
  return found;
}

AxisSet Kernel::executionAxes() const {
  return axesOfKind(Axis::Kind::Block) | axesOfKind(Axis::Kind::Thread) | axesOfKind(Axis::Kind::Parallel);
}

const Op& exitOf(const Op& loop) {
  for (const Op& op : loop.regions.front().ops)
    if (op.code == Opcode::ExitUnless) return op;
  throw InternalError("a loop has no exit");
}

Op& exitOf(Op& loop) { return const_cast<Op&>(exitOf(std::as_const(loop))); }

} // namespace tilescope::simt
