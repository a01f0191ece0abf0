#include "core/lift/passes.h"

#include "core/analysis/axes.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

class Predicator {
public:
  explicit Predicator(Kernel& kernel) : kernel_(kernel), axes_(analysis::inferAxes(kernel)) {}

  int run() {
    rebuild(kernel_.region, std::nullopt);
    return flattened_;
  }

private:
  using Guard = std::optional<ValueId>;

  void rebuild(Region& region, Guard guard) {
    for (Op& op : std::exchange(region.ops, {})) emit(region, std::move(op), guard);
  }

  /// A branch that whole blocks take stays one where it holds exchanges, which a predicate would hide. A uniform one
  /// stays unless it would keep a loop round it from becoming an axis.
  bool staysBranch(const Op& op) const {
    const AxisSet axes = axes_[op.operands[0]];
    const auto exchanges = [&](const Op& inner) { return accessesSpace(kernel_, inner, MemorySpace::Shared); };
    const auto isHeavy = [&](const Op& inner) {
      return isLoop(inner.code) || (!isPure(inner.code) && inner.code != Opcode::Load && inner.code != Opcode::Store &&
                                    inner.code != Opcode::Trap && info(inner.code).effect != Effect::Control);
    };
    if (axes == 0) return loops_ == 0 || anyWithin(op, isHeavy) || anyWithin(op, exchanges);
    return (axes & ~kernel_.axesOfKind(Axis::Kind::Block) & ~kernel_.axesOfKind(Axis::Kind::Parallel)) == 0 &&
           anyWithin(op, exchanges);
  }

  void emit(Region& into, Op op, Guard guard) {
    Builder builder(kernel_, into, op.origins);
    const auto guarded = [&](ValueId condition) {
      return guard ? builder.apply(Opcode::And, {*guard, condition}) : condition;
    };
    // What only guards a loop is as flat as it gets.
    const bool guardsLoop = op.code == Opcode::If && !guard && op.regions[0].ops.size() == 2 &&
                            isLoop(op.regions[0].ops.front().code) && op.regions[1].ops.size() == 1;
    const bool flattens = op.code == Opcode::If && !guardsLoop && !staysBranch(op);
    for (ValueId& operand : op.operands) operand = lookUp(selected_, operand);
    if (flattens)
      return flatten(builder, op, guarded(op.operands[0]), guarded(builder.apply(Opcode::Not, op.operands)));
    if (accessesMemory(op.code)) op.operands[1] = guarded(op.predicate());
    if (guard && (op.code == Opcode::Trap || isShuffle(op.code))) {
      const size_t place = op.code == Opcode::Trap ? 0 : shufflePredicate;
      op.operands.resize(place + 1, builder.boolean(true));
      op.operands[place] = guarded(op.operands[place]);
    }
    if (guard) op = speculated(std::move(op));
    loops_ += op.code == Opcode::For ? 1 : 0;
    for (Region& nested : op.regions) rebuild(nested, isLoop(op.code) ? std::nullopt : guard);
    loops_ -= op.code == Opcode::For ? 1 : 0;
    into.ops.push_back(isLoop(op.code) && guard ? underBranch(builder, std::move(op), *guard) : std::move(op));
  }

  void flatten(Builder& builder, Op& branch, ValueId taken, ValueId skipped) {
    ++flattened_;
    for (size_t side = 0; side < 2; ++side) {
      std::vector<Op>& ops = branch.regions[side].ops;
      for (size_t at = 0; at + 1 < ops.size(); ++at)
        emit(builder.region(), std::move(ops[at]), side == 0 ? taken : skipped);
    }
    for (size_t at = 0; at < branch.results.size(); ++at) {
      const auto yielded = [&](size_t side) { return lookUp(selected_, branch.regions[side].ops.back().operands[at]); };
      const ValueId value = builder.apply(Opcode::Select, {branch.operands[0], yielded(0), yielded(1)});
      selected_[branch.results[at]] = value;
      inheritName(kernel_, branch.results[at], value);
    }
  }

  /// A loop cannot run for lanes that skip it: it might not end.
  Op underBranch(const Builder& builder, Op loop, ValueId guard) {
    Op branch{
        .code = Opcode::If, .operands = {guard}, .results = loop.results, .regions = {{}, {}}, .origins = loop.origins};
    Builder skipped = builder.in(branch.regions[1]);
    std::vector<ValueId> zeros;
    for (ValueId& result : loop.results) {
      zeros.push_back(skipped.constant(kernel_.typeOf(result), 0));
      result = kernel_.addValue(kernel_.values[result]);
    }
    skipped.yield(zeros);
    Builder taken = builder.in(branch.regions[0]);
    taken.yield(std::vector(taken.append(std::move(loop)).results));
    return branch;
  }

  Kernel& kernel_;
  std::vector<AxisSet> axes_;
  Substitution selected_;
  int flattened_ = 0;
  int loops_ = 0; ///< How many counted loops stand round the op in hand.
};

} // namespace

Outcome predicateBranches(Kernel& kernel) {
  const int flattened = Predicator(kernel).run();
  if (flattened == 0) return {false, "no branch diverges"};
  return {true, std::to_string(flattened) + " divergent branches became predicates"};
}

} // namespace tilescope::lift
