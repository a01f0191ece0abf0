#include "core/check/dead_code.h"

#include "core/analysis/range.h"
#include "core/sim/thread_arithmetic.h"
#include "core/sim/thread_faults.h"
#include "core/simt/typing.h"

#include <algorithm>

namespace tilescope::check {
namespace {

using analysis::Range;
using simt::Op;
using simt::Opcode;
using simt::ValueId;

constexpr int64_t maxSteps = 20'000'000;
/// After so many, a loop is taken to go on with any values.
constexpr int maxFollowedIterations = 64;

/// An unknown number plus a constant, or with a `base` of 0 only the constant.
struct Term {
  int64_t base = 0;
  uint64_t offset = 0;
  Range range; ///< Of an integer.

  bool isSameAs(const Term& other) const { return base == other.base && offset == other.offset; }
  bool mayBe(bool truth) const { return base != 0 || (offset != 0) == truth; }
};

/// Runs each thread with its index known and all else unknown, and takes both sides of any branch that is open.
class Prover {
public:
  Prover(const simt::Kernel& kernel, const Dim3& block, std::set<const Op*> ops)
      : kernel_(kernel), block_(block), dead_(std::move(ops)), terms_(kernel.values.size()) {}

  std::set<const Op*> run() && {
    for (int64_t thread = 0; thread < volume(block_) && !dead_.empty(); ++thread) {
      thread_ = sim::coordinates(thread, block_);
      visit(kernel_.region);
    }
    if (steps_ > maxSteps) dead_.clear();
    return std::move(dead_);
  }

private:
  using Values = std::span<const ValueId>;

  Term unknown(ValueId value) {
    const ScalarType type = kernel_.typeOf(value);
    return {++unknowns_, 0, isInteger(type) ? Range::of(type) : Range{}};
  }

  Term constant(ValueId value, uint64_t bits) const {
    const ScalarType type = kernel_.typeOf(value);
    const int64_t number =
        type == ScalarType::I1 || isFloat(type) ? static_cast<int64_t>(bits) : signExtend(type, bits);
    return {0, truncateBits(type, bits), {number, number}};
  }

  void forget(Values values) {
    for (const ValueId value : values) terms_[value] = unknown(value);
  }

  void assign(Values targets, Values sources) {
    std::vector<Term> copies;
    for (const ValueId source : sources) copies.push_back(terms_[source]);
    for (size_t at = 0; at < targets.size(); ++at) terms_[targets[at]] = copies[at];
  }

  /// Stops at a loop's exit that is surely taken, and then returns false. `mayExit` is set at one that is open.
  bool visit(const simt::Region& region, bool* mayExit = nullptr) {
    for (const Op& op : region.ops) {
      if (++steps_ > maxSteps) return true;
      if (!simt::accessesMemory(op.code) || terms_[op.predicate()].mayBe(true)) dead_.erase(&op);
      if (op.code == Opcode::ExitUnless) {
        if (!terms_[op.operands[0]].mayBe(true)) return false;
        if (mayExit != nullptr) *mayExit = terms_[op.operands[0]].mayBe(false);
      } else if (op.code == Opcode::If) {
        visitIf(op);
      } else if (simt::isLoop(op.code)) {
        visitLoop(op);
      } else if (op.code < Opcode::Call) {
        terms_[op.result()] = evaluate(op);
      } else {
        forget(op.results);
      }
    }
    return true;
  }

  void visitIf(const Op& op) {
    const Term condition = terms_[op.operands[0]];
    if (condition.mayBe(true)) visit(op.regions[0]);
    if (condition.mayBe(false)) visit(op.regions[1]);
    for (size_t at = 0; at < op.results.size(); ++at)
      terms_[op.results[at]] = choose(op.results[at], condition, terms_[op.regions[0].ops.back().operands[at]],
                                      terms_[op.regions[1].ops.back().operands[at]]);
  }

  Term choose(ValueId result, const Term& condition, const Term& then, const Term& otherwise) {
    if (!condition.mayBe(true)) return otherwise;
    return !condition.mayBe(false) || then.isSameAs(otherwise) ? then : unknown(result);
  }

  void visitLoop(const Op& loop) {
    const simt::Region& body = loop.regions.front();
    if (loop.code == Opcode::Loop) assign(body.arguments, loop.operands);
    bool mayExit = loop.code == Opcode::For;
    for (int iteration = 0; iteration < maxFollowedIterations && !mayExit; ++iteration) {
      if (!visit(body, &mayExit)) return assign(loop.results, Values(simt::exitOf(loop).operands).subspan(1));
      assign(body.arguments, body.ops.back().operands);
    }
    forget(body.arguments);
    visit(body);
    forget(loop.results);
  }

  Term evaluate(const Op& op) {
    const ValueId result = op.result();
    if (op.code == Opcode::Const) return constant(result, op.bits);
    if (op.code == Opcode::BlockDim) return constant(result, block_.at(op.target));
    if (op.code == Opcode::Index && op.target >= simt::threadAxis(0))
      return constant(result, thread_.at(op.target - simt::threadAxis(0)));
    if (op.code == Opcode::Index || op.code == Opcode::GridDim)
      return {++unknowns_, 0, {op.code == Opcode::GridDim ? 1 : 0, INT32_MAX}};
    if (op.operands.empty()) return unknown(result);
    const Term &a = terms_[op.operands.front()], &b = terms_[op.operands.back()];
    if (op.code == Opcode::Select) return choose(result, a, terms_[op.operands[1]], b);
    const auto computed = [&](uint64_t first, uint64_t second, uint64_t third) {
      return sim::compute(sim::instructionFor(kernel_, op), {first}, {second}, {third}, sim::undefinedAt(0));
    };
    if (std::ranges::all_of(op.operands, [&](ValueId value) { return terms_[value].base == 0; })) {
      const sim::Register value = computed(a.offset, terms_[op.operands[op.operands.size() / 2]].offset, b.offset);
      return value.doubt == 0 ? constant(result, value.bits) : unknown(result);
    }
    if (isFloat(kernel_.typeOf(result)) || isFloat(kernel_.typeOf(op.operands.front()))) return unknown(result);
    if ((simt::isComparison(op.code) || op.code == Opcode::Sub) && a.isSameAs(b))
      return constant(result, computed(0, 0, 0).bits);
    return bounded(op, a, b);
  }

  Term bounded(const Op& op, const Term& a, const Term& b) {
    std::vector<Range> operands;
    for (const ValueId operand : op.operands) operands.push_back(terms_[operand].range);
    const Range range = analysis::rangeOfResult(kernel_, op, operands);
    const ScalarType type = kernel_.typeOf(op.result());
    if (range.low == range.high) return constant(op.result(), truncateBits(type, static_cast<uint64_t>(range.low)));
    if (op.code == Opcode::Add && (a.base == 0 || b.base == 0))
      return {a.base + b.base, truncateBits(type, a.offset + b.offset), range};
    if (op.code == Opcode::Sub && b.base == 0) return {a.base, truncateBits(type, a.offset - b.offset), range};
    return {++unknowns_, 0, range};
  }

  const simt::Kernel& kernel_;
  Dim3 block_;
  std::set<const Op*> dead_;
  std::vector<Term> terms_;
  Dim3 thread_{};
  int64_t unknowns_ = 0;
  int64_t steps_ = 0;
};

} // namespace

std::set<const Op*> provenDead(const simt::Kernel& kernel, const Dim3& block, std::set<const Op*> ops) {
  return Prover(kernel, block, std::move(ops)).run();
}

} // namespace tilescope::check
