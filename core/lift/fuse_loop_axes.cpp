#include "core/lift/passes.h"

#include "core/rewrite/axis_edits.h"
#include "core/rewrite/reindexer.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;

/// Tries `outer * extent + inner` as one loop axis, for the reductions and stores that span both.
class PairFuser {
public:
  PairFuser(const Survey& survey, ValueId outer, ValueId inner, Polynomial extent)
      : survey_(survey), outerIndex_(outer), innerIndex_(inner), extent_(std::move(extent)),
        outer_(survey.kernel.axes[axisOf(outer)]), inner_(survey.kernel.axes[axisOf(inner)]),
        both_(axisBit(axisOf(outer)) | axisBit(axisOf(inner))) {}

  std::optional<Kernel> fuse() const {
    Kernel kernel = survey_.kernel;
    if (!hasRoomForAxes(kernel, 1)) return std::nullopt;
    // Two extents below zero must not multiply to one above.
    const LaunchExpr rows = inner_.extent.isPositive() || outer_.extent.isPositive()
                                ? outer_.extent
                                : LaunchExpr::binary(LaunchExpr::Kind::Max, outer_.extent, LaunchExpr::constant(0));
    const bool namesInner = outer_.kind == Axis::Kind::Thread;
    const int axis = addAxis(kernel, {(namesInner ? inner_ : outer_).name, Axis::Kind::Loop, 0, rows * inner_.extent});
    Region top;
    Builder builder(kernel, top, survey_.definitions[innerIndex_]->origins);
    const ValueId fused = builder.index(axis);
    const std::map<Polynomial, ValueId> digits = digitsOf(builder, fused);
    const auto rule = [&](Reindexer& self, const Polynomial& index) {
      const auto digit = digits.find(index);
      return digit != digits.end() ? Polynomial::atom(ScalarType::I32, digit->second) : rewrite(self, index, fused);
    };
    Reindexer reindexer(kernel, survey_, {.axes = both_, .rule = rule});
    int changed = 0;
    std::vector<const Op*> originals;
    walk(survey_.kernel.region, [&](const Op& op) { originals.push_back(&op); });
    auto original = originals.begin();
    walk(kernel.region, [&](Op& op) {
      // Along the new axis, nothing would say which threads a branch has kept away.
      const Op& before = **original++;
      const bool fuses = spansBoth(op) && (survey_.controlOf(before) & both_) == 0;
      const auto moved = fuses ? reindexer.withOperands(op) : std::nullopt;
      if (!moved) return;
      op = *moved;
      if (op.code == Opcode::Reduce) op.axes = (op.axes & ~both_) | axisBit(axis);
      ++changed;
    });
    if (changed == 0) return std::nullopt;
    reindexer.placeCopies();
    kernel.region.ops.insert(kernel.region.ops.begin(), top.ops.begin(), top.ops.end());
    return kernel;
  }

private:
  int axisOf(ValueId index) const { return survey_.facts.definition(index).target; }

  bool spansBoth(const Op& op) const {
    if (op.code == Opcode::Reduce) return (op.axes & both_) == both_;
    if (op.code == Opcode::Trap) return (analysis::operandAxes(op, survey_.axes) & both_) == both_;
    // Each thread has a local array of its own.
    const bool leavesThread = (both_ & ~survey_.loopAxes) != 0 && accessesSpace(survey_.kernel, op, MemorySpace::Local);
    return op.code == Opcode::Store && (survey_.axes[op.index()] & both_) == both_ && !leavesThread;
  }

  /// For `factor * (outer * extent + inner) + rest`: the factor and the rest.
  std::optional<std::pair<Polynomial, Polynomial>> inStep(const Polynomial& index) const {
    const auto byInner = index.linearIn(innerIndex_);
    const auto byOuter = byInner ? byInner->second.linearIn(outerIndex_) : std::nullopt;
    if (!byOuter || byInner->first.terms().empty() || byOuter->first != byInner->first * extent_) return std::nullopt;
    return std::pair(byInner->first, byOuter->second);
  }

  /// A guard may test one of the two indices alone, as that of a thread's whole tile does. If every address moves with
  /// both, they are worth computing from the fused one.
  std::map<Polynomial, ValueId> digitsOf(Builder& builder, ValueId fused) const {
    const auto isOutOfStep = [&](const Op& op) {
      return accessesMemory(op.code) && survey_.variesAlong(op.index(), both_) &&
             !inStep(survey_.facts.polynomial(op.index()));
    };
    const int64_t extent = extent_.asConstant().value_or(0);
    if ((both_ & ~survey_.loopAxes) != 0 || !std::has_single_bit(static_cast<uint64_t>(extent)) ||
        findOp(survey_.kernel.region, isOutOfStep) != nullptr)
      return {};
    const auto by = [&](Opcode code) { return builder.apply(code, {fused, builder.integer(ScalarType::I32, extent)}); };
    return {{Polynomial::atom(ScalarType::I32, outerIndex_), by(Opcode::SDiv)},
            {Polynomial::atom(ScalarType::I32, innerIndex_), by(Opcode::SRem)}};
  }

  std::optional<Polynomial> rewrite(Reindexer& reindexer, const Polynomial& index, ValueId fused) const {
    const auto parts = inStep(index);
    if (!parts) return std::nullopt;
    const auto factor = reindexer.ofAtoms(parts->first);
    const auto rest = reindexer.ofAtoms(parts->second);
    if (!factor || !rest) return std::nullopt;
    return *factor * Polynomial::atom(ScalarType::I32, fused) + *rest;
  }

  const Survey& survey_;
  ValueId outerIndex_;
  ValueId innerIndex_;
  Polynomial extent_;
  const Axis& outer_;
  const Axis& inner_;
  AxisSet both_;
};

/// The extent as a polynomial in the kernel's values: a constant, or a parameter.
std::optional<Polynomial> extentOf(const Survey& survey, const LaunchExpr& extent) {
  if (extent.isConstant()) return Polynomial(ScalarType::I32, extent.value);
  const Op* parameter = findOp(survey.kernel.region, [&](const Op& op) {
    return op.code == Opcode::Param && extent == LaunchExpr::leaf(LaunchExpr::Kind::Parameter, op.target) &&
           survey.kernel.typeOf(op.result()) == ScalarType::I32;
  });
  return parameter != nullptr ? std::optional(Polynomial::atom(ScalarType::I32, parameter->result())) : std::nullopt;
}

std::optional<Kernel> fuseOnePair(const Kernel& kernel) {
  const Survey survey(kernel);
  const AxisSet threads = kernel.axesOfKind(Axis::Kind::Thread);
  std::vector<ValueId> indices;
  std::set<AxisSet> spans;
  walk(survey.kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Index && (axisBit(op.target) & (threads | survey.loopAxes)) != 0)
      indices.push_back(op.result());
    if (op.code == Opcode::Reduce) spans.insert(op.axes);
    if (op.code == Opcode::Store) spans.insert(survey.axes[op.index()]);
  });
  for (const ValueId inner : indices)
    for (const ValueId outer : indices) {
      const AxisSet both = survey.axes[outer] | survey.axes[inner];
      const auto extent = extentOf(survey, kernel.axes[survey.facts.definition(inner).target].extent);
      if (outer == inner || (both & survey.loopAxes) == 0 || !extent ||
          std::ranges::none_of(spans, [&](AxisSet span) { return (span & both) == both; }))
        continue;
      if (auto fused = PairFuser(survey, outer, inner, *extent).fuse()) return fused;
    }
  return std::nullopt;
}

} // namespace

Outcome fuseLoopAxes(Kernel& kernel) {
  int fused = 0;
  for (; kernel.axesOfKind(Axis::Kind::Loop) != 0; ++fused) {
    auto next = fuseOnePair(kernel);
    if (!next) break;
    kernel = std::move(*next);
    simplify(kernel);
    retireUnusedAxes(kernel);
  }
  return {fused > 0,
          fused > 0 ? counted(fused, "pair") + " of a loop and a lane, or of two loops, became one axis" : ""};
}

} // namespace tilescope::lift
