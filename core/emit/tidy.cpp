#include "core/emit/tidy.h"

#include "core/emit/literals.h"
#include "core/tile/queries.h"

#include <algorithm>
#include <map>
#include <set>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::Region;
using tile::ValueId;

class Simplifier {
public:
  explicit Simplifier(tile::Body& body) : body_(body) {}

  void simplify(Region& region) {
    std::vector<Op> ops;
    for (Op& op : region.ops) {
      for (ValueId& operand : op.operands)
        if (const auto alias = aliases_.find(operand); alias != aliases_.end()) operand = alias->second;
      for (Region& nested : op.regions) simplify(nested);
      if (op.code == Opcode::If) simplifyIf(op, ops);
      if (tile::isPure(op.code)) {
        simplifyPure(op, ops);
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
    const tile::Type& type = body_.typeOf(op.result());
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

  void simplifyPure(Op& op, std::vector<Op>& before) {
    const tile::Type type = body_.typeOf(op.result());
    simplifySigns(op);
    // A choice between two values of one variable is that variable's next value.
    if (op.code == Opcode::Where && nameOf(op.result()).empty() && nameOf(op.operands[1]) == nameOf(op.operands[2]))
      nameOf(op.result()) = nameOf(op.operands[1]);
    skipNeedlessStep(op);
    const bool reshapes = op.code == Opcode::Broadcast || op.code == Opcode::Reshape;
    if (const Op* constant = reshapes ? definedBy(Opcode::Const, op.operands[0]) : nullptr) {
      op = {.code = Opcode::Const, .results = op.results, .bits = constant->bits};
    } else if (reshapes || op.code == Opcode::AsType || op.code == Opcode::Bitcast) {
      if (body_.typeOf(op.operands[0]) == type) aliases_[op.result()] = op.operands[0];
    }
    if (op.code != Opcode::Const || hasLiteral(type.dtype, op.bits)) return;
    const auto bits = static_cast<ValueId>(body_.values.size());
    body_.values.push_back({{{integerOfBytes(byteSize(type.dtype.scalar))}, type.shape}});
    before.push_back({.code = Opcode::Const, .results = {bits}, .bits = op.bits});
    op = {.code = Opcode::Bitcast, .operands = {bits}, .results = op.results};
  }

  void simplifyIf(Op& op, std::vector<Op>& before) {
    const std::vector<ValueId> then = op.regions[0].ops.back().operands, otherwise = op.regions[1].ops.back().operands;
    for (size_t at = 0; at < then.size(); ++at)
      if (then[at] == otherwise[at]) aliases_[op.results[at]] = then[at];
    auto onlyChooses = [](const Region& branch) {
      return std::ranges::count(branch.ops, Opcode::Const, &Op::code) + 1 == std::ssize(branch.ops);
    };
    if (op.results.size() != 1 || !std::ranges::all_of(op.regions, onlyChooses)) return;
    for (const Region& branch : op.regions) before.insert(before.end(), branch.ops.begin(), branch.ops.end() - 1);
    op = {Opcode::Where, {op.operands[0], then[0], otherwise[0]}, op.results, {}, op.origins};
  }

  tile::Body& body_;
  std::map<ValueId, ValueId> aliases_;
  std::map<ValueId, Op> definitions_; ///< Of the pure ops so far: their code, operands and bits.
};

class DeadValueRemover {
public:
  explicit DeadValueRemover(tile::Body& body) : body_(body), sources_(body.values.size()), live_(body.values.size()) {}

  void run() {
    index(body_.region, nullptr);
    for (const ValueId value : body_.region.ops.back().operands) work_.push_back(value);
    while (!work_.empty()) {
      const ValueId value = work_.back();
      work_.pop_back();
      if (live_[value]) continue;
      live_[value] = true;
      keep(sources_[value].op);
      work_.insert(work_.end(), sources_[value].values.begin(), sources_[value].values.end());
    }
    sweep(body_.region);
  }

private:
  /// What a value needs: its op, and for those of control flow the values that flow into it.
  struct Source {
    const Op* op = nullptr;
    std::vector<ValueId> values;
  };

  void index(const Region& region, const Op* parent) {
    for (const Op& op : region.ops) {
      parents_[&op] = parent;
      for (size_t at = 0; at < op.results.size(); ++at) sources_[op.results[at]] = {&op, flowingInto(op, at)};
      if (op.code == Opcode::While || op.code == Opcode::For) {
        const Region& body = op.regions[0];
        for (size_t at = 0; at < body.ops.back().operands.size(); ++at)
          sources_[body.arguments[tile::leadingArguments(op) + at]] = {
              &op, {op.operands[tile::leadingOperands(op) + at], body.ops.back().operands[at]}};
      }
      for (const Region& nested : op.regions) index(nested, &op);
      if (tile::writesArray(op.code) || op.code == Opcode::Sync || tile::reports(op.code)) keep(&op);
    }
  }

  static std::vector<ValueId> flowingInto(const Op& op, size_t result) {
    switch (op.code) {
    case Opcode::If: return {op.regions[0].ops.back().operands[result], op.regions[1].ops.back().operands[result]};
    case Opcode::While: return {tile::exitOf(op).operands[1 + result]};
    case Opcode::For: return {op.regions[0].arguments[1 + result]};
    default: return {};
    }
  }

  void keep(const Op* op) {
    for (; op != nullptr && kept_.insert(op).second; op = parents_[op]) {
      if (op->code == Opcode::While)
        work_.push_back(tile::exitOf(*op).operands[0]);
      else
        work_.insert(work_.end(), op->operands.begin(),
                     op->code == Opcode::For ? op->operands.begin() + 3 : op->operands.end());
    }
  }

  void sweep(Region& region) {
    std::vector<Op> ops;
    for (Op& op : region.ops) {
      if (op.code < Opcode::ExitUnless && !kept_.contains(&op)) continue;
      for (Region& nested : op.regions) sweep(nested);
      if (!op.regions.empty()) dropDeadFlows(op);
      ops.push_back(std::move(op));
    }
    region.ops = std::move(ops);
  }

  void dropDeadFlows(Op& op) const {
    auto drop = [](std::vector<ValueId>& values, size_t at) { values.erase(values.begin() + static_cast<long>(at)); };
    for (size_t at = op.results.size(); op.code != Opcode::For && at-- > 0;) {
      if (live_[op.results[at]]) continue;
      drop(op.results, at);
      if (op.code == Opcode::While)
        drop(tile::exitOf(op).operands, 1 + at);
      else
        for (Region& branch : op.regions) drop(branch.ops.back().operands, at);
    }
    Region& body = op.regions[0];
    for (size_t at = body.ops.back().operands.size(); op.code != Opcode::If && at-- > 0;) {
      if (live_[body.arguments[tile::leadingArguments(op) + at]]) continue;
      drop(body.arguments, tile::leadingArguments(op) + at);
      drop(op.operands, tile::leadingOperands(op) + at);
      drop(body.ops.back().operands, at);
      if (op.code == Opcode::For) drop(op.results, at);
    }
  }

  tile::Body& body_;
  std::vector<Source> sources_;
  std::vector<bool> live_;
  std::vector<ValueId> work_;
  std::map<const Op*, const Op*> parents_;
  std::set<const Op*> kept_;
};

} // namespace

void tidy(tile::Body& body) {
  Simplifier(body).simplify(body.region);
  DeadValueRemover(body).run();
}

} // namespace tilescope::emit
