#include "core/patterns/lineage.h"

#include "core/simt/views.h"
#include <algorithm>
#include <cmath>
#include <utility>

namespace tilescope::patterns {

using namespace simt;

void History::merge(const History& other) {
  marks |= other.marks;
  direct |= other.direct;
  reduced |= other.reduced;
}

bool callsLibrary(const Flow& flow, const Op& op, std::string_view prefix) {
  return op.code == Opcode::Call && flow.kernel().functions[op.target].name.starts_with(prefix);
}

bool isTrigonometric(const Flow& flow, const Op& op) {
  return op.code == Opcode::Sin || op.code == Opcode::Cos || callsLibrary(flow, op, "sinpi") ||
         callsLibrary(flow, op, "cospi");
}

std::optional<double> floatConstant(const Flow& flow, ValueId value) {
  const Op& op = flow.definition(value);
  if (op.code == Opcode::FConvert || op.code == Opcode::SIToF) return floatConstant(flow, op.operands[0]);
  if (op.code != Opcode::Const) return std::nullopt;
  const auto whole = flow.constant(value);
  return whole ? static_cast<double>(*whole) : decodeFloat(flow.kernel().typeOf(value), op.bits);
}

Lineage::Lineage(const Flow& flow, const Indexing& indexing, const std::map<ValueId, Combining>& reduced)
    : flow_(flow), indexing_(indexing), reduced_(reduced), histories_(flow.kernel().values.size()),
      identities_(histories_.size()) {
  numberValues();
  spreadReductions();
  for (bool changed = true; changed;) {
    changed = false;
    flow.spend(flow.values().size() / 4);
    for (const ValueId value : flow.values()) {
      const History before = histories_[value];
      histories_[value].merge(derive(value));
      changed |= histories_[value] != before;
    }
  }
}

History Lineage::of(const Access& write) const {
  History history;
  for (const ValueId value : write.written()) history.merge(of(value));
  return history;
}

void Lineage::numberValues() {
  std::map<std::tuple<Opcode, int, uint64_t, std::vector<ValueId>>, ValueId> operations;
  std::map<std::pair<int, Polynomial>, ValueId> elements;
  for (const ValueId value : flow_.values()) {
    const Op& op = flow_.definition(value);
    ValueId& identity = identities_[value] = value;
    if (op.code == Opcode::FConvert) {
      identity = identities_[op.operands[0]];
    } else if (op.code == Opcode::Load) {
      const Polynomial index =
          indexing_.of(op.index()) + number(std::ranges::find(op.results, value) - op.results.begin());
      identity = elements.try_emplace({op.target, index}, value).first->second;
    } else if (isPure(op.code)) {
      std::vector<ValueId> operands = op.operands;
      for (ValueId& operand : operands) operand = identities_[operand];
      identity = operations.try_emplace({op.code, op.target, op.bits, std::move(operands)}, value).first->second;
    }
  }
}

void Lineage::spreadReductions() {
  for (const auto& [value, kind] : reduced_) histories_[value].isReduction = true;
  for (bool changed = true; changed;) {
    changed = false;
    flow_.spend(flow_.values().size() / 4);
    for (const ValueId value : flow_.values()) {
      const bool passesOn = flow_.isCopy(value) || flow_.loadOf(value) || isShuffle(flow_.definition(value).code);
      if (passesOn && !of(value).isReduction &&
          std::ranges::any_of(flow_.inputsOf(value), [&](ValueId input) { return of(input).isReduction; }))
        changed = histories_[value].isReduction = true;
    }
  }
}

History Lineage::derive(ValueId value) const {
  const Op& op = flow_.definition(value);
  History history;
  for (const ValueId input : flow_.inputsOf(value)) history.merge(of(input));
  markOperation(op, history);
  if (const Access* load = flow_.loadOf(value); load && load->isGlobal()) {
    history.direct |= bufferBit(*load);
    if (indexing_.usesData(indexing_.of(*load))) history.add(Mark::Gathered);
  }
  if (const auto reduction = reduced_.find(value); reduction != reduced_.end()) {
    if (reduction->second != Combining::Received) history.add(Mark::Combined);
    if (reduction->second == Combining::Extreme) history.add(Mark::Peaked);
    if (reduction->second == Combining::Sum) {
      history.add(Mark::Summed);
      if (history.has(Mark::Product)) history.add(Mark::Dot);
      if (history.has(Mark::Exponential)) history.add(Mark::SumOfExp);
    }
  }
  if (of(value).isReduction) history.reduced |= std::exchange(history.direct, 0);
  return history;
}

void Lineage::markOperation(const Op& op, History& history) const {
  const bool isOfData = (history.direct | history.reduced) != 0;
  const auto operand = [&](size_t place) -> const History& { return of(op.operands[place]); };
  const auto isElement = [&](size_t place) { return operand(place).direct != 0 && operand(place).reduced == 0; };
  switch (op.code) {
  case Opcode::Mul:
  case Opcode::FMul:
  case Opcode::Fma:
    if (isElement(0) && isElement(1) && identity(op.operands[0]) != identity(op.operands[1]))
      history.add(Mark::Product);
    break;
  case Opcode::WarpMma: history.add(Mark::Product); break;
  case Opcode::Exp:
  case Opcode::Exp2:
    history.add(isOfData ? Mark::Exponential : Mark::Power);
    if (history.has(Mark::Dot)) history.add(Mark::ExpOfDot);
    break;
  case Opcode::Pow:
    if (!isOfData) history.add(Mark::Power);
    if (std::abs(floatConstant(flow_, op.operands[1]).value_or(0)) != 0.5) break;
    [[fallthrough]];
  case Opcode::Sqrt:
  case Opcode::Rsqrt:
    if (history.has(Mark::Summed) && history.direct == 0) history.add(Mark::RootOfSum);
    break;
  case Opcode::LShr:
  case Opcode::AShr:
  case Opcode::And:
  case Opcode::UDiv:
  case Opcode::SDiv: {
    const Op& amount = flow_.definition(op.operands[1]);
    const bool isMoved = op.code == Opcode::And ? amount.code == Opcode::Shl : !flow_.constant(op.operands[1]);
    if (isElement(0) && isMoved && !flow_.isData(op.operands[1]) && flow_.isUniform(op.operands[1]))
      history.add(Mark::Digit);
    break;
  }
  case Opcode::Select:
  case Opcode::If:
  case Opcode::Loop: {
    const History& condition = of(op.code == Opcode::Loop ? LoopView(op).condition() : op.operands[0]);
    for (const Mark mark : {Mark::Compared, Mark::Digit})
      if (condition.has(mark)) history.add(mark);
    break;
  }
  default:
    if (isTrigonometric(flow_, op)) history.add(Mark::Trig);
    if (ordersOperands(op.code) && flow_.isData(op.operands[0]) && flow_.isData(op.operands[1]))
      history.add(Mark::Compared);
  }
}

} // namespace tilescope::patterns
