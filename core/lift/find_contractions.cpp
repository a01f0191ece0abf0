#include "core/lift/passes.h"

#include "core/analysis/contraction.h"
#include "core/analysis/launch_values.h"
#include "core/lift/axis_edits.h"
#include "core/lift/rewrite.h"

#include <algorithm>
#include <set>

namespace tilescope::lift {
namespace {

using namespace simt;

class ContractionFinder {
public:
  explicit ContractionFinder(Kernel& kernel)
      : kernel_(kernel), facts_(analysis::Facts::of(kernel)), uses_(countUses(kernel)) {
    walk(kernel.region, [&](const Op& op) {
      if (writesMemory(op.code)) written_.insert(op.target);
    });
  }

  /// Replaces the loop at that position of the kernel by its body on a new axis.
  bool convert(size_t position) {
    Op loop = kernel_.region.ops[position];
    if (loop.code != Opcode::For || loop.results.empty() || !hasRoomForAxes(kernel_, 1) || !onlyReads(loop))
      return false;
    const auto start = analysis::launchValueOf(kernel_, facts_, loop.operands[0]);
    const auto end = analysis::launchValueOf(kernel_, facts_, loop.operands[1]);
    Region& body = loop.regions.front();
    std::vector<std::vector<ValueId>> factors(loop.results.size());
    for (size_t at = 0; at < factors.size(); ++at) factors[at] = factorsOf(body, at);
    if (!start || !end || !facts_.isConstant(loop.operands[2], 1) ||
        std::ranges::count(factors, std::vector<ValueId>{}) > 0)
      return false;

    const ValueId counter = body.arguments.front();
    const LaunchExpr trips = end->expr - start->expr;
    const std::string name = kernel_.values[counter].name;
    const int axis = addAxis(kernel_, {name.empty() ? "k" : name, Axis::Kind::Private, 0, trips});
    analysis::addConditions(kernel_.assumptions, start->conditions);
    analysis::addConditions(kernel_.assumptions, end->conditions);

    Region flat;
    Builder builder(kernel_, flat, loop.origins);
    ValueId index = builder.index(axis);
    if (kernel_.typeOf(counter) != ScalarType::I32) index = builder.cast(Opcode::SExt, index, kernel_.typeOf(counter));
    Substitution replaced{{counter, builder.apply(Opcode::Add, {loop.operands[0], index})}};
    for (size_t at = 0; at < loop.results.size(); ++at) replaced[body.arguments[at + 1]] = loop.operands[at + 3];
    flat.ops.insert(flat.ops.end(), body.ops.begin(), body.ops.end() - 1);
    for (size_t at = 0; at < loop.results.size(); ++at) {
      const ValueId next = body.ops.back().operands[at];
      builder.origins = findOp(body, [&](const Op& op) { return std::ranges::count(op.results, next) > 0; })->origins;
      mergeOrigins(builder.origins, loop.origins);
      ValueId sum = builder.append({.code = Opcode::Contract, .operands = factors[at], .axes = axisBit(axis)},
                                   kernel_.typeOf(next));
      if (!facts_.isConstant(loop.operands[at + 3], 0)) sum = builder.apply(Opcode::FAdd, {loop.operands[at + 3], sum});
      inheritName(kernel_, body.arguments[at + 1], sum);
      replaced[loop.results[at]] = sum;
    }
    std::vector<Op>& ops = kernel_.region.ops;
    ops.insert(ops.erase(ops.begin() + static_cast<ptrdiff_t>(position)), flat.ops.begin(), flat.ops.end());
    substitute(kernel_.region, replaced);
    return true;
  }

private:
  bool onlyReads(const Op& loop) const {
    return std::ranges::all_of(loop.regions.front().ops, [&](const Op& op) {
      if (op.code == Opcode::Load) return !op.isVolatile && !written_.contains(op.target) && variesByTrip(op, loop);
      return op.code == Opcode::Yield || (isPure(op.code) && !crossesLanes(op.code));
    });
  }

  /// A load that does not would come to run even where the loop has no trips.
  bool variesByTrip(const Op& load, const Op& loop) const {
    return facts_.isComputedFrom(load.index(), loop.regions.front().arguments.front());
  }

  /// The `a` and `b` of `sum += a * b`, before any exact widening; empty if the carried value is no such sum.
  std::vector<ValueId> factorsOf(const Region& body, size_t carried) const {
    const ValueId sum = body.arguments[carried + 1];
    const Op& update = facts_.definition(body.ops.back().operands[carried]);
    const ScalarType type = kernel_.typeOf(sum);
    if (uses_[sum] != 1 || (type != ScalarType::F32 && type != ScalarType::F64)) return {};
    std::vector<ValueId> factors;
    if (update.code == Opcode::Fma && update.operands[2] == sum) factors = {update.operands[0], update.operands[1]};
    if (update.code == Opcode::FAdd && std::ranges::count(update.operands, sum) == 1)
      if (const Op& product = facts_.definition(update.operands[update.operands[0] == sum ? 1 : 0]);
          product.code == Opcode::FMul)
        factors = product.operands;
    if (factors.empty() || uses_[update.result()] != 1) return {};

    const auto narrowOf = [&](ValueId value) {
      return facts_.isDefinedBy(value, Opcode::FConvert) ? facts_.definition(value).operands[0] : value;
    };
    const ScalarType narrow = kernel_.typeOf(narrowOf(factors[0]));
    if (type == ScalarType::F32 && byteSize(narrow) == 2 && kernel_.typeOf(narrowOf(factors[1])) == narrow)
      return {narrowOf(factors[0]), narrowOf(factors[1])};
    return factors;
  }

  Kernel& kernel_;
  analysis::Facts facts_;
  std::vector<int> uses_;
  std::set<int> written_;
};

} // namespace

Outcome findContractions(Kernel& kernel) {
  int found = 0;
  std::string obstacle = "no loop at the top of the kernel only sums products";
  for (size_t position = 0; position < kernel.region.ops.size(); ++position) {
    if (kernel.region.ops[position].code != Opcode::For) continue;
    Kernel trial = kernel;
    if (!ContractionFinder(trial).convert(position)) continue;
    simplify(trial);
    if (!analysis::productAxes(trial)) {
      obstacle = "the factors of the sum do not vary along two different axes of the grid";
      continue;
    }
    kernel = std::move(trial);
    ++found;
    position = 0;
  }
  return found == 0 ? Outcome{false, obstacle} : Outcome{true, std::to_string(found) + " loops became matrix products"};
}

} // namespace tilescope::lift
