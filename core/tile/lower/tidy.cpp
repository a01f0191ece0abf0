#include "core/tile/lower/tidy.h"

#include "core/base/dead_code.h"

#include "core/base/control_views.h"
#include <algorithm>
#include <map>

namespace tilescope::tile {
namespace {

class Simplifier {
public:
  explicit Simplifier(Body& body) : body_(body) {}

  void simplify(Region& region) {
    std::vector<Op> ops;
    for (Op& op : region.ops) {
      for (ValueId& operand : op.operands)
        if (const auto alias = aliases_.find(operand); alias != aliases_.end()) operand = alias->second;
      for (Region& nested : op.regions) simplify(nested);
      if (op.code == Opcode::If) simplifyIf(op, ops);
      if (isPure(op.code)) {
        simplifyPure(op);
        definitions_[op.result()] = {.code = op.code, .operands = op.operands, .bits = op.bits};
      }
      ops.push_back(std::move(op));
    }
    region.ops = std::move(ops);
  }

private:
  const Op* definedBy(Opcode code, ValueId value) const {
    const auto found = definitions_.find(value);
    return found != definitions_.end() && found->second.code == code ? &found->second : nullptr;
  }

  std::string& nameOf(ValueId value) { return body_.values[value].name; }

  /// `x * -1 + y` reads better as `y - x`. Only integers are the same in all their bits.
  void simplifySigns(Op& op) {
    const Type& type = body_.typeOf(op.result());
    if (!isInteger(type.dtype.scalar) || (op.code != Opcode::Mul && op.code != Opcode::Add)) return;
    for (const size_t at : {1, 0}) {
      const ValueId operand = op.operands[at], other = op.operands[1 - at];
      const Op *factor = definedBy(Opcode::Const, operand), *negation = definedBy(Opcode::Neg, operand);
      if (op.code == Opcode::Mul && factor != nullptr && signExtend(type.dtype.scalar, factor->bits) == -1 &&
          body_.typeOf(other) == type) {
        op = {Opcode::Neg, {other}, op.results, {}, op.origins};
        return;
      }
      if (op.code == Opcode::Add && negation != nullptr && nameOf(operand).empty()) {
        op = {Opcode::Sub, {other, negation->operands[0]}, op.results, {}, op.origins};
        return;
      }
    }
  }

  /// Two reshapes are one, and so are two conversions among integers if the first keeps all the bits that matter.
  void skipNeedlessStep(Op& op) {
    if (op.code != Opcode::Reshape && op.code != Opcode::AsType) return;
    const Op* inner = definedBy(op.code, op.operands[0]);
    if (inner == nullptr || !nameOf(op.operands[0]).empty()) return;
    auto scalar = [&](ValueId value) { return body_.typeOf(value).dtype.scalar; };
    const ScalarType from = scalar(inner->operands[0]), through = scalar(op.operands[0]), to = scalar(op.result());
    if (op.code == Opcode::Reshape || (isInteger(from) && isInteger(through) && isInteger(to) && through >= to))
      op.operands = inner->operands;
  }

  void simplifyPure(Op& op) {
    const Type type = body_.typeOf(op.result());
    simplifySigns(op);
    // A choice between two values of one variable is that variable's next value.
    if (op.code == Opcode::Where && nameOf(op.result()).empty() && nameOf(op.operands[1]) == nameOf(op.operands[2]))
      nameOf(op.result()) = nameOf(op.operands[1]);
    skipNeedlessStep(op);

    if (const Op* constant = reshapes(op.code) ? definedBy(Opcode::Const, op.operands[0]) : nullptr) {
      op = {.code = Opcode::Const, .results = op.results, .bits = constant->bits};
    } else if (reshapes(op.code) || op.code == Opcode::AsType || op.code == Opcode::Bitcast) {
      if (body_.typeOf(op.operands[0]) == type) aliases_[op.result()] = op.operands[0];
    }
  }

  void simplifyIf(Op& op, std::vector<Op>& before) {
    const std::span then = BranchView(op).yielded(true), otherwise = BranchView(op).yielded(false);
    for (size_t at = 0; at < then.size(); ++at)
      if (then[at] == otherwise[at]) aliases_[op.results[at]] = then[at];
    auto onlyChooses = [](const Region& branch) {
      return std::ranges::count(branch.ops, Opcode::Const, &Op::code) + 1 == std::ssize(branch.ops);
    };
    if (op.results.size() != 1 || !std::ranges::all_of(op.regions, onlyChooses)) return;
    for (const Region& branch : op.regions) before.insert(before.end(), branch.ops.begin(), branch.ops.end() - 1);
    op = {Opcode::Where, {BranchView(op).condition(), then[0], otherwise[0]}, op.results, {}, op.origins};
  }

  Body& body_;
  std::map<ValueId, ValueId> aliases_;
  std::map<ValueId, Op> definitions_; ///< Of the pure ops so far: their code, operands and bits.
};

void tidyBody(Body& body) {
  Simplifier(body).simplify(body.region);
  removeDeadOps(body, [](const Op& op) { return hasEffect(op.code); });
}

} // namespace

void tidy(Program& program) {
  tidyBody(program);
  std::ranges::for_each(program.functions, tidyBody);
}

} // namespace tilescope::tile
