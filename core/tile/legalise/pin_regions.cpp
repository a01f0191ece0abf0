#include "core/tile/legalise/rewrites.h"

#include "core/base/walk.h"
#include "core/tile/ir/helpers.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <set>
#include <span>

namespace tilescope::tile {
namespace {

/// The start, end and step of a `for`, which cuda.tile does not count among what the loop depends on.
std::span<const ValueId> boundsOf(const Op& op) { return LoopView(op).bounds(); }

/// Pins what stands within one loop.
class Pinner {
public:
  Pinner(Program& program, const Region& body, ValueId counter)
      : program_(program), counter_(counter), varying_(body.arguments.begin(), body.arguments.end()) {}

  void visit(Region& region) {
    for (size_t at = 0; at < region.ops.size(); ++at) {
      if (needsPin(region.ops[at])) at += pin(region, at);
      Op& op = region.ops[at];
      const bool varies = anyWithin(op, [&](const Op& inner) { return usesVarying(inner) || writesArray(inner.code); });
      if (varies) varying_.insert(op.results.begin(), op.results.end());
      for (Region& nested : op.regions) visit(nested);
    }
  }

private:
  bool usesVarying(const Op& op) const {
    return std::ranges::any_of(op.operands, [&](ValueId value) { return varying_.contains(value); });
  }

  bool visiblyUsesVarying(const Op& op) const {
    return std::ranges::any_of(std::span(op.operands).subspan(boundsOf(op).size()),
                               [&](ValueId value) { return varying_.contains(value); });
  }

  /// A value that varies, and is known before the op.
  ValueId pinFor(const Op& op) const {
    for (const ValueId bound : boundsOf(op))
      if (varying_.contains(bound)) return bound;
    return counter_;
  }

  bool needsPin(const Op& op) const {
    const auto shows = [&](const Op& inner) { return visiblyUsesVarying(inner); };
    const auto uses = [&](const Op& inner) { return usesVarying(inner); };
    const auto acts = [](const Op& inner) { return hasEffect(inner.code); };
    const auto showsIt = [&](const Region& nested) { return std::ranges::any_of(nested.ops, shows); };
    return !op.regions.empty() && !op.results.empty() && !op.operands.empty() && !shows(op) &&
           std::ranges::none_of(op.regions, showsIt) && anyWithin(op, uses) && !anyWithin(op, acts);
  }

  static ValueId firstElementOf(Builder& builder, ValueId tile) {
    const auto rank = static_cast<int>(builder.typeOf(tile).shape.size());
    for (int axis = 0; axis < rank; ++axis) tile = builder.slice(tile, axis, builder.int32(0));
    return builder.reshape(tile, {});
  }

  /// Gives the number of ops that it puts before the one `at`.
  size_t pin(Region& region, size_t at) {
    const auto same = [](Builder& builder, const std::vector<ValueId>& in) {
      const ValueId either = builder.apply(Opcode::Lt, {in[1], builder.int32(0)});
      return builder.append({.code = Opcode::Where, .operands = {either, in[0], in[0]}}, builder.typeOf(in[0]));
    };
    Region call;
    Builder builder(program_);
    builder.origins = region.ops[at].origins;
    ValueId& operand = region.ops[at].operands.back();
    builder.within(call, [&] {
      const ValueId iteration = builder.convert(firstElementOf(builder, pinFor(region.ops[at])), int32Type);
      operand = callHelper(program_, builder, "kept_in_loop", {operand, iteration}, {"value", "iteration"}, same);
    });
    varying_.insert(operand);
    region.ops.insert(region.ops.begin() + static_cast<ptrdiff_t>(at), call.ops.begin(), call.ops.end());
    return call.ops.size();
  }

  Program& program_;
  ValueId counter_;
  std::set<ValueId> varying_;
};

void pinWithin(Program& program, Region& region) {
  for (Op& op : region.ops)
    for (Region& nested : op.regions) {
      const auto counter = std::ranges::find_if(nested.arguments, [&](ValueId value) {
        const Type& type = program.typeOf(value);
        return type.shape.empty() && isInteger(type.dtype.scalar) && type.dtype != boolType;
      });
      if (!nested.arguments.empty())
        Pinner(program, nested, counter != nested.arguments.end() ? *counter : nested.arguments.front()).visit(nested);
      pinWithin(program, nested);
    }
}

} // namespace

void pinRegions(Program& program) { pinWithin(program, program.region); }

} // namespace tilescope::tile
