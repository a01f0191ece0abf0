#include "core/rewrite/axis_edits.h"

#include "core/analysis/axes.h"
#include "core/analysis/thread_values.h"
#include "core/base/diagnostic.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::rewrite {

using namespace simt;

namespace {

void renameInOps(Kernel& kernel, AxisSet from, AxisSet to) {
  walk(kernel.region, [&](Op& op) {
    if ((op.axes & from) != 0) op.axes = (op.axes & ~from) | to;
  });
}

} // namespace

bool hasRoomForAxes(const Kernel& kernel, int count) { return std::ssize(kernel.axes) + count <= maxAxes; }

int addAxis(Kernel& kernel, Axis axis) {
  // The order of the other kinds says which runs fastest, so only a loop axis can take a free place.
  for (int free = threadAxis(2) + 1; axis.kind == Axis::Kind::Loop && free < std::ssize(kernel.axes); ++free)
    if (kernel.axes[free].kind == Axis::Kind::Retired) {
      kernel.axes[free] = std::move(axis);
      return free;
    }
  if (!hasRoomForAxes(kernel, 1)) throw InternalError("too many axes");
  kernel.axes.push_back(std::move(axis));
  return static_cast<int>(kernel.axes.size() - 1);
}

void retireUnusedAxes(Kernel& kernel) {
  AxisSet used = 0;
  walk(kernel.region, [&](const Op& op) { used |= op.code == Opcode::Index ? axisBit(op.target) : op.axes; });
  for (const int axis : analysis::axesIn(kernel.axesOfKind(Axis::Kind::Loop) & ~used))
    kernel.axes[axis].kind = Axis::Kind::Retired;
  while (std::ssize(kernel.axes) > threadAxis(2) + 1 && kernel.axes.back().kind == Axis::Kind::Retired)
    kernel.axes.pop_back();
}

void renameAxis(Kernel& kernel, int from, int to) {
  retireAxis(kernel, from, [&](Builder& builder) { return builder.index(to); });
  renameInOps(kernel, axisBit(from), axisBit(to));
}

void retireAxis(Kernel& kernel, int axis, const std::function<ValueId(Builder&)>& build) {
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::Index || op.target != axis) return std::nullopt;
    return std::vector{build(builder)};
  });
  kernel.axes[axis].kind = Axis::Kind::Retired;
}

int splitAxis(Kernel& kernel, int axis, int width) {
  const Axis whole = kernel.axes[axis];
  const LaunchExpr size = LaunchExpr::constant(width);
  const int inner = addAxis(kernel, {"lane", whole.kind, whole.dimension, size});
  const int outer = addAxis(kernel, {width == warpSize ? "warp" : "group", whole.kind, whole.dimension,
                                     LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, whole.extent, size)});
  retireAxis(kernel, axis, [&](Builder& builder) {
    const ValueId first = builder.apply(Opcode::Mul, {builder.index(outer), builder.integer(ScalarType::I32, width)});
    return builder.apply(Opcode::Add, {first, builder.index(inner)});
  });
  renameInOps(kernel, axisBit(axis), axisBit(inner) | axisBit(outer));
  return inner;
}

int fuseAxisPair(Kernel& kernel, int outer, int inner) {
  const Axis major = kernel.axes[outer];
  const Axis minor = kernel.axes[inner];
  const bool staysInBlock = major.kind == Axis::Kind::Thread;
  const int fused = addAxis(kernel, {staysInBlock ? "thread" : std::string(1, "xyz"[major.dimension]),
                                     staysInBlock ? Axis::Kind::Thread : Axis::Kind::Parallel,
                                     staysInBlock ? minor.dimension : major.dimension, major.extent * minor.extent});
  // Both parts go to the top, the quotient first, so that the simplifier sees that they add up to the whole.
  Region top;
  Builder builder(kernel, top);
  const std::vector<ValueId> operands{builder.index(fused), builder.integer(ScalarType::I32, minor.extent.value)};
  const ValueId quotient = builder.apply(Opcode::SDiv, operands);
  const ValueId remainder = builder.apply(Opcode::SRem, operands);
  walk(kernel.region, [&](const Op& op) {
    if (op.code != Opcode::Index || (op.target != outer && op.target != inner)) return;
    for (Op& part : top.ops) mergeOrigins(part.origins, op.origins);
  });
  kernel.region.ops.insert(kernel.region.ops.begin(), top.ops.begin(), top.ops.end());
  retireAxis(kernel, outer, [&](Builder&) { return quotient; });
  retireAxis(kernel, inner, [&](Builder&) { return remainder; });
  renameInOps(kernel, axisBit(outer) | axisBit(inner), axisBit(fused));
  return fused;
}

int fuseThreadAxes(Kernel& kernel) {
  const std::vector<int> axes = analysis::threadAxesInOrder(kernel);
  if (axes.empty()) return addAxis(kernel, {"thread", Axis::Kind::Thread, 0, LaunchExpr::constant(1)});
  int flat = axes.front();
  for (size_t next = 1; next < axes.size(); ++next) flat = fuseAxisPair(kernel, axes[next], flat);
  return flat;
}

} // namespace tilescope::rewrite
