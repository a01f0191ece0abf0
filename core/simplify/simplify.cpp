#include "core/simplify/simplify.h"

#include "core/analysis/evaluate.h"
#include "core/base/diagnostic.h"
#include "core/base/scoped_map.h"
#include "core/rewrite/folder.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/verifier.h"

#include <algorithm>
#include <set>

namespace tilescope::rewrite {
namespace {

using namespace simt;

constexpr int maxRounds = 6;
/// Rules call each other through long chains of operands; past this depth an op is kept as it is.
constexpr int maxRuleDepth = 200;

/// Whether a value loaded before the op may differ from one loaded after it, were two parameters one array.
bool invalidatesLoads(const Kernel& kernel, const Op& op) {
  if (writesMemory(op.code)) return kernel.buffers[op.target].parameter >= 0;
  return synchronises(op.code) || op.code == Opcode::Fence || op.isVolatile;
}

/// One sweep in program order. Ops without operands move to the top, where every region sees them.
class Simplifier final : public Folder {
public:
  Simplifier(const Kernel& kernel, Body& body) : kernel_(kernel), body_(body), facts_(kernel, body) {}

  void run() {
    rebuild(body_.region);
    body_.region.ops.insert(body_.region.ops.begin(), std::make_move_iterator(leaves_.begin()),
                            std::make_move_iterator(leaves_.end()));
  }

  const analysis::Facts& facts() const override { return facts_; }
  ScalarType typeOf(ValueId value) const override { return body_.typeOf(value); }

  ValueId make(Op op, ScalarType result) override {
    op.results = {body_.addValue({result})};
    op.origins = origins_;
    return number(std::move(op));
  }

private:
  using Key = std::tuple<Opcode, ScalarType, std::vector<ValueId>, uint64_t, int, Opcode, AxisSet, bool, bool>;

  Key keyOf(const Op& op) const {
    const uint64_t detail = op.code == Opcode::Load ? loadEpoch_ : op.bits;
    return {op.code, typeOf(op.result()), op.operands, detail, op.target, op.combiner,
            op.axes, op.noSignedWrap,     op.isUnfused};
  }

  /// The value that stands for a pure op's result from here on.
  ValueId number(Op op) {
    Key key = keyOf(op);
    if (op.operands.empty()) return numberLeaf(std::move(op), std::move(key));
    if (const ValueId* known = numbered_.find(key)) return *known;
    ++ruleDepth_;
    std::optional<ValueId> value = ruleDepth_ < maxRuleDepth && op.code != Opcode::Load ? fold(op) : std::nullopt;
    --ruleDepth_;
    if (!value) {
      const auto polynomial = facts_.polynomialOf(op);
      const ValueId* equal = polynomial ? byPolynomial_.find(*polynomial) : nullptr;
      value = equal != nullptr ? *equal : op.result();
      if (polynomial) byPolynomial_.insert(*polynomial, *value);
      if (equal == nullptr) keep(std::move(op));
    }
    numbered_.insert(std::move(key), *value);
    return *value;
  }

  ValueId numberLeaf(Op op, Key key) {
    const auto [entry, isNew] = leafNumbers_.emplace(std::move(key), op.result());
    if (!isNew) return entry->second;
    if (op.code == Opcode::Const) body_.values[op.result()].name.clear();
    // These now stand for all their uses.
    if (op.code == Opcode::Const || op.code == Opcode::Param) op.origins.clear();
    facts_.learn(op);
    leaves_.push_back(std::move(op));
    return entry->second;
  }

  std::optional<ValueId> fold(const Op& op) {
    if (crossesLanes(op.code) || op.code == Opcode::Call) return std::nullopt;
    const ScalarType type = typeOf(op.result());
    std::vector<uint64_t> constants;
    std::vector<analysis::Range> ranges;
    for (const ValueId operand : op.operands) {
      if (const auto bits = facts_.constant(operand)) constants.push_back(*bits);
      ranges.push_back(facts_.range(operand));
    }
    if (constants.size() == op.operands.size())
      if (const auto bits = analysis::evaluate(op.code, typeOf(op.operands[0]), type, constants))
        return constant(type, *bits);
    if (isInteger(type))
      if (const analysis::Range range = analysis::rangeOfResult(body_, op, ranges); range.low == range.high)
        return constant(type, static_cast<uint64_t>(range.low));
    const auto folded = foldLogic(*this, op);
    return folded ? folded : foldIndex(*this, op);
  }

  void keep(Op op) {
    facts_.learn(op);
    for (const ValueId result : op.results) depths_[result] = depth_;
    region_->ops.push_back(std::move(op));
  }

  void replace(ValueId old, ValueId value) {
    if (old == value) return;
    replaced_[old] = value;
    if (!facts_.constant(value)) inheritName(body_, old, value);
  }

  void rebuild(Region& region) {
    Region* outer = std::exchange(region_, &region);
    for (const ValueId argument : region.arguments) depths_[argument] = depth_;
    for (Op& op : std::exchange(region.ops, {})) visit(std::move(op));
    region_ = outer;
  }

  /// `condition`, if any, is known to be `holds` in the region.
  void rebuildNested(const Op& owner, Region& region, std::optional<ValueId> condition = {}, bool holds = true) {
    const size_t scopes[] = {numbered_.enter(), byPolynomial_.enter(), truths_.enter(), facts_.enter(owner)};
    if (condition)
      for (const ValueId part : holds ? facts_.conjuncts(*condition) : std::vector{*condition})
        truths_.insert(part, holds);
    if (condition) truths_.insert(*condition, holds);
    ++depth_;
    rebuild(region);
    --depth_;
    numbered_.leave(scopes[0]);
    byPolynomial_.leave(scopes[1]);
    truths_.leave(scopes[2]);
    facts_.leave(scopes[3]);
  }

  ValueId current(ValueId value) {
    value = lookUp(replaced_, value);
    const bool* truth = truths_.find(value);
    return truth != nullptr ? constant(ScalarType::I1, *truth ? 1 : 0) : value;
  }

  void visit(Op op) {
    origins_ = op.origins;
    for (ValueId& operand : op.operands) operand = current(operand);
    if (op.code == Opcode::If) return visitIf(std::move(op));
    if (isLoop(op.code)) return visitLoop(std::move(op));
    if (accessesMemory(op.code) && facts_.isConstant(op.predicate(), 0)) {
      for (const ValueId result : op.results) replace(result, constant(typeOf(result), 0));
      return;
    }
    if (op.code == Opcode::Trap && !op.operands.empty() && facts_.isConstant(op.operands[0], 0)) return;
    if (invalidatesLoads(kernel_, op)) ++loadEpoch_;
    const bool repeatable = op.code == Opcode::Load && op.results.size() == 1 && !op.isVolatile &&
                            kernel_.buffers[op.target].parameter >= 0;
    if (!isPure(op.code) && !repeatable) return keep(std::move(op));
    const ValueId result = op.result();
    replace(result, number(std::move(op)));
  }

  void visitIf(Op op) {
    if (const auto known = facts_.constant(op.operands[0])) {
      std::vector<Op>& taken = op.regions[*known != 0 ? 0 : 1].ops;
      for (size_t at = 0; at + 1 < taken.size(); ++at) visit(std::move(taken[at]));
      for (size_t at = 0; at < op.results.size(); ++at) replace(op.results[at], current(taken.back().operands[at]));
      return;
    }
    if (op.regions[0].ops.size() == 1 && op.regions[1].ops.size() > 1) {
      op.operands[0] = apply(Opcode::Not, {op.operands[0]});
      std::swap(op.regions[0], op.regions[1]);
    }
    const ValueId condition = op.operands[0];
    rebuildNested(op, op.regions[0], condition, true);
    rebuildNested(op, op.regions[1], condition, false);
    origins_ = op.origins;
    for (size_t at = 0; at < op.results.size(); ++at) {
      const ValueId chosen = op.regions[0].ops.back().operands[at];
      const ValueId otherwise = op.regions[1].ops.back().operands[at];
      if (depths_[chosen] <= depth_ && depths_[otherwise] <= depth_)
        replace(op.results[at], apply(Opcode::Select, {condition, chosen, otherwise}));
    }
    keep(std::move(op));
  }

  void visitLoop(Op op) {
    Region& body = op.regions.front();
    const bool counted = op.code == Opcode::For;
    const size_t firstInitial = counted ? 3 : 0;
    const bool neverRuns = counted && (op.operands[0] == op.operands[1] ||
                                       facts_.range(op.operands[0]).low >= facts_.range(op.operands[1]).high);
    for (size_t at = 0; at + firstInitial < op.operands.size(); ++at) {
      const ValueId initial = op.operands[firstInitial + at];
      const ValueId argument = body.arguments[at + (counted ? 1 : 0)];
      const ValueId next = body.ops.back().operands[at];
      if (next != argument && lookUp(replaced_, next) != initial && !neverRuns) continue;
      replace(argument, initial);
      if (counted) replace(op.results[at], initial);
    }
    if (neverRuns) return;
    if (anyWithin(op, [&](const Op& inner) { return invalidatesLoads(kernel_, inner); })) ++loadEpoch_;
    rebuildNested(op, body);
    if (!counted)
      for (size_t at = 0; at < op.results.size(); ++at)
        if (const ValueId leaving = exitOf(op).operands[at + 1]; depths_[leaving] <= depth_)
          replace(op.results[at], leaving);
    keep(std::move(op));
  }

  const Kernel& kernel_;
  Body& body_;
  analysis::Facts facts_;
  Region* region_ = nullptr;
  Origins origins_;
  Substitution replaced_;
  std::vector<Op> leaves_;
  std::map<Key, ValueId> leafNumbers_;
  ScopedMap<Key, ValueId> numbered_;
  ScopedMap<analysis::Polynomial, ValueId> byPolynomial_;
  ScopedMap<ValueId, bool> truths_;
  std::unordered_map<ValueId, int> depths_; ///< How many regions enclose each value's definition.
  int depth_ = 0;
  int ruleDepth_ = 0;
  uint64_t loadEpoch_ = 0;
};

/// Nothing outside the block can see shared or local memory, so a write to it that nothing reads is dead.
void removeUnreadWrites(Kernel& kernel) {
  const std::vector<int> uses = countUses(kernel);
  std::set<int> read;
  walk(kernel.region, [&](const Op& op) {
    if (accessesMemory(op.code) && std::ranges::any_of(op.results, [&](ValueId value) { return uses[value] > 0; }))
      read.insert(op.target);
  });
  const auto isDead = [&](const Op& op) {
    return writesMemory(op.code) && kernel.buffers[op.target].parameter < 0 && !read.contains(op.target);
  };
  std::erase_if(kernel.region.ops, isDead);
  walk(kernel.region, [&](Op& op) {
    for (Region& nested : op.regions) std::erase_if(nested.ops, isDead);
  });
}

} // namespace

void simplify(Kernel& kernel) {
  for (Function& function : kernel.functions) {
    Simplifier(kernel, function).run();
    removeDeadCode(function);
  }
  std::pair<int, size_t> before;
  for (int round = 0; round < maxRounds; ++round) {
    Simplifier(kernel, kernel).run();
    removeUnreadWrites(kernel);
    removeDeadCode(kernel);
    std::pair<int, size_t> size;
    walk(kernel.region, [&](const Op& op) { size = {size.first + 1, size.second + op.operands.size()}; });
    if (size == std::exchange(before, size)) break;
  }
}

void simplifyAndVerify(Kernel& kernel, const std::string& after) {
  simplify(kernel);
  if (const auto fault = verify(kernel)) throw InternalError("after " + after + ": " + *fault);
}

} // namespace tilescope::rewrite
