#include "core/patterns/indexing.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr size_t maxTerms = 48;
constexpr size_t maxDegree = 8;

Polynomial number(int64_t value) { return Polynomial(ScalarType::I64, value); }
Polynomial atom(ValueId value) { return Polynomial::atom(ScalarType::I64, value); }

bool isSmall(const Polynomial& polynomial) {
  return polynomial.terms().size() <= maxTerms &&
         std::ranges::all_of(polynomial.terms(), [](const auto& term) { return term.first.size() <= maxDegree; });
}

std::optional<Polynomial> arithmetic(Opcode code, const std::vector<Polynomial>& operands) {
  switch (code) {
  case Opcode::SExt:
  case Opcode::ZExt:
  case Opcode::Trunc: return operands[0];
  case Opcode::Neg: return number(0) - operands[0];
  case Opcode::Add: return operands[0] + operands[1];
  case Opcode::Sub: return operands[0] - operands[1];
  case Opcode::Mul: return operands[0] * operands[1];
  case Opcode::Shl:
    if (const int64_t amount = operands[1].asConstant().value_or(-1); amount >= 0 && amount < 32)
      return operands[0] * number(int64_t{1} << amount);
    return std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

Indexing::Indexing(const Flow& flow) : flow_(flow), forms_(flow.kernel().values.size(), number(0)) {
  for (const Op* op : flow.ops()) {
    for (const Region& region : op->regions)
      for (const ValueId argument : region.arguments) forms_[argument] = atom(argument);
    for (const ValueId result : op->results) forms_[result] = formOf(*op, result);
  }
}

Polynomial Indexing::formOf(const Op& op, ValueId result) {
  if (const auto value = flow_.constant(result)) return number(*value);
  if (!isPure(op.code) || op.code == Opcode::Const || !isInteger(flow_.kernel().typeOf(result))) return atom(result);
  std::vector<Polynomial> operands;
  operands.reserve(op.operands.size());
  for (const ValueId operand : op.operands) operands.push_back(of(operand));
  if (auto form = arithmetic(op.code, operands); form && isSmall(*form)) return std::move(*form);
  return atom(atoms_.try_emplace({op.code, op.target, std::move(operands)}, result).first->second);
}

Polynomial Indexing::atStart(const Polynomial& index) const {
  for (const ValueId value : index.atoms()) {
    const Counter* counter = flow_.counter(value);
    const auto parts = counter && counter->motion == Counter::Motion::Steps ? index.linearIn(value) : std::nullopt;
    if (!parts) continue;
    const Polynomial replaced = parts->first * of(counter->start) + parts->second;
    if (isSmall(replaced)) return atStart(replaced);
  }
  return index;
}

Polynomial Indexing::stride(const Polynomial& index, ValueId atom) {
  const auto parts = index.linearIn(atom);
  return parts ? parts->first : number(0);
}

Polynomial Indexing::strideAlong(const Polynomial& index, int axis) const {
  const auto found = atoms_.find({Opcode::Index, axis, {}});
  return found == atoms_.end() ? number(0) : stride(index, found->second);
}

Polynomial Indexing::stridePerTrip(const Polynomial& index, const Op* loop) const {
  Polynomial sum = number(0);
  for (const ValueId value : index.atoms()) {
    const Counter* counter = flow_.counter(value);
    if (counter && counter->loop == loop && counter->motion == Counter::Motion::Steps)
      sum = sum + stride(index, value) * of(counter->step);
  }
  return sum;
}

bool Indexing::usesData(const Polynomial& index) const {
  return std::ranges::any_of(index.atoms(), [&](ValueId value) { return flow_.isData(value); });
}

bool Indexing::isGather(const Access& access) const {
  return std::ranges::any_of(of(access).atoms(), [&](ValueId value) {
    if (!flow_.isData(value) || flow_.counter(value)) return false;
    return access.loops.empty() ? flow_.variesByThread(value) : flow_.loopOf(value) == access.loops.back();
  });
}

bool Indexing::picksLeader(ValueId condition, bool truth) const {
  flow_.spend(1);
  const Op& op = flow_.definition(condition);
  if (op.code == Opcode::Not) return picksLeader(op.operands[0], !truth);
  if (op.code == (truth ? Opcode::And : Opcode::Or))
    return picksLeader(op.operands[0], truth) || picksLeader(op.operands[1], truth);
  if (op.code == Opcode::If && truth && op.results.size() == 1) // A short-circuit `&&`.
    return flow_.constant(op.regions[1].ops.back().operands[0]) == 0 &&
           (picksLeader(op.operands[0], true) || picksLeader(op.regions[0].ops.back().operands[0], true));
  return op.code == (truth ? Opcode::Eq : Opcode::Ne) && flow_.variesByThread(condition) && !flow_.isData(condition);
}

bool Indexing::isByLeader(const Access& access) const {
  return std::ranges::any_of(access.guards, [&](const auto& guard) { return picksLeader(guard.first, guard.second); });
}

bool Indexing::variesByLane(const Access& access) const {
  return std::ranges::any_of(atStart(of(access)).atoms(), [&](ValueId value) {
    const Op& op = flow_.definition(value);
    if (op.code == Opcode::Index) return op.target == threadAxis(0);
    const bool isQuotient =
        op.code == Opcode::SDiv || op.code == Opcode::UDiv || op.code == Opcode::AShr || op.code == Opcode::LShr;
    return !isQuotient && flow_.variesByThread(value);
  });
}

} // namespace tilescope::patterns
