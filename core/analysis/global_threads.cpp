#include "core/analysis/global_threads.h"

#include "core/analysis/launch_values.h"
#include "core/base/walk.h"
#include "core/simt/views.h"

#include <map>

namespace tilescope::analysis {
namespace {

using namespace simt;

constexpr int64_t largestFactor = int64_t{1} << 20;

/// A product of the launch's built-in variables, as a set. The empty product stands for all other terms.
enum Factor : unsigned { Thread = 1, Block = 2, BlockExtent = 4, GridExtent = 8 };
using Sum = std::map<unsigned, int64_t>;

class GlobalThreads {
public:
  GlobalThreads(const Kernel& kernel, int dimension) : kernel_(kernel), dimension_(dimension) {}

  bool allows(const Op& op) {
    const bool isCast = op.code == Opcode::SExt || op.code == Opcode::ZExt || op.code == Opcode::Trunc;
    if (op.code == Opcode::Const || (isCast && factors_.contains(op.operands[0])))
      if (const uint64_t bits = isCast ? factors_[op.operands[0]] : op.bits;
          bits <= largestFactor && isInteger(kernel_.typeOf(op.result())) && byteSize(kernel_.typeOf(op.result())) >= 4)
        factors_[op.result()] = static_cast<int64_t>(bits);
    std::optional<Sum> sum;
    if (const unsigned leaf = leafOf(op))
      sum = Sum{{leaf, 1}};
    else if (std::ranges::none_of(op.operands, [&](ValueId operand) { return unfinished_.contains(operand); }))
      return true;
    else if (isCast && byteSize(kernel_.typeOf(op.result())) >= 4)
      sum = sumOf(op.operands[0]);
    else if (op.code == Opcode::Add)
      sum = added(sumOf(op.operands[0]), sumOf(op.operands[1]));
    else if (op.code == Opcode::Mul)
      sum = multiplied(op.operands[0], op.operands[1]);
    if (sum && !isFinished(*sum)) unfinished_[op.result()] = *sum;
    return sum.has_value();
  }

private:
  unsigned leafOf(const Op& op) const {
    if (op.code == Opcode::Index && op.target == threadAxis(dimension_)) return Thread;
    if (op.code == Opcode::Index && op.target == blockAxis(dimension_)) return Block;
    if (op.code == Opcode::BlockDim && op.target == dimension_) return BlockExtent;
    return op.code == Opcode::GridDim && op.target == dimension_ ? GridExtent : 0U;
  }

  Sum sumOf(ValueId value) const { return unfinished_.contains(value) ? unfinished_.at(value) : Sum{{0, 1}}; }

  static Sum added(Sum sum, const Sum& more) {
    for (const auto& [product, coefficient] : more) sum[product] += coefficient;
    return sum;
  }

  std::optional<Sum> multiplied(ValueId left, ValueId right) const {
    if (factors_.contains(left)) std::swap(left, right);
    const bool scales = factors_.contains(right);
    Sum result;
    for (const auto& [first, a] : sumOf(left))
      for (const auto& [second, b] : scales ? Sum{{0, factors_.at(right)}} : sumOf(right)) {
        const bool isKnown = scales || (first != 0 && second != 0 && (first & second) == 0);
        if (!isKnown || std::max(a, b) > largestFactor) return std::nullopt;
        result[first | second] += a * b;
      }
    return result;
  }

  static bool isFinished(Sum sum) {
    if (sum[Thread] != sum[Block | BlockExtent]) return false;
    for (const unsigned product : {0U, +Thread, Block | BlockExtent, GridExtent | BlockExtent}) sum.erase(product);
    return sum.empty();
  }

  const Kernel& kernel_;
  int dimension_;
  std::map<ValueId, int64_t> factors_;
  std::map<ValueId, Sum> unfinished_; ///< The values that depend on how the threads are grouped.
};

class Guards {
public:
  Guards(const Kernel& kernel, int axis) : kernel_(kernel), facts_(Facts::of(kernel)), axis_(axis) {
    visit(kernel.region, std::nullopt);
  }

  BlockFreedom::Axis result() const {
    BlockFreedom::Axis axis{BlockFreedom::Kind::Regrouped};
    if (hasUnguardedEffect_) return axis;
    for (const auto& [test, bound] : bounds_)
      axis.enoughThreads =
          axis.enoughThreads ? LaunchExpr::binary(LaunchExpr::Kind::Max, *axis.enoughThreads, bound) : bound;
    if (bounds_.size() != 1 || axis.enoughThreads->kind != LaunchExpr::Kind::Parameter) return axis;
    // Threads below the bound see no change if the bound is only read by this test.
    std::set<ValueId> readers;
    axis.mayClamp = true;
    walk(kernel_.region, [&](const Op& op) {
      const bool reads = std::ranges::any_of(op.operands, [&](ValueId value) { return readers.contains(value); });
      if ((op.code == Opcode::Param && op.target == axis.enoughThreads->value) || (reads && isWidening(op)))
        readers.insert(op.result());
      else if (reads)
        axis.mayClamp &= op.results == std::vector{bounds_.begin()->first};
    });
    return axis;
  }

private:
  using Guard = std::optional<std::pair<ValueId, LaunchExpr>>;

  static bool isWidening(const Op& op) { return op.code == Opcode::SExt || op.code == Opcode::ZExt; }

  void visit(const Region& region, const Guard& guard) {
    for (const Op& op : region.ops) {
      if (op.code == Opcode::If)
        for (size_t at = 0; at < op.results.size(); ++at)
          choices_[op.results[at]] = {op.operands[0], BranchView(op).yielded(true)[at],
                                      BranchView(op).yielded(false)[at]};
      if (op.code == Opcode::Select) choices_[op.result()] = {op.operands[0], op.operands[1], op.operands[2]};
      for (const Region& nested : op.regions)
        visit(nested, guard || op.code != Opcode::If ? guard : guardOf(op.operands[0], &nested == op.regions.data()));
      const bool writes = writesMemory(op.code) && kernel_.buffers[op.target].space != MemorySpace::Local;
      if (!writes && info(op.code).effect != Effect::Reports) continue;
      if (const Guard own = guard || !writes ? guard : guardOf(op.predicate(), true))
        bounds_.insert(*own);
      else
        hasUnguardedEffect_ = true;
    }
  }

  Guard guardOf(ValueId condition, bool holds) const {
    const Op& test = facts_.definition(condition);
    if (test.code == Opcode::Not) return guardOf(test.operands[0], !holds);
    if (test.code == (holds ? Opcode::And : Opcode::Or)) {
      const Guard first = guardOf(test.operands[0], holds);
      return first ? first : guardOf(test.operands[1], holds);
    }
    // `a && b` is a choice between `b` and false.
    if (const auto choice = choices_.find(condition); choice != choices_.end())
      for (const bool taken : {true, false}) {
        if (!facts_.isConstant(choice->second[taken ? 2 : 1], holds ? 0 : 1)) continue;
        const Guard first = guardOf(choice->second[0], taken);
        return first ? first : guardOf(choice->second[taken ? 1 : 2], holds);
      }
    if (!ordersIntegers(test.code)) return std::nullopt;
    const size_t lower = has(test.code, trait::Less) == holds ? 0 : 1;
    const auto step = stepOf(test.operands[lower]);
    const auto bound = launchValueOf(kernel_, facts_, test.operands[1 - lower], has(test.code, trait::Unsigned));
    // A bound that overflows is past every number of threads, and a negative size is outside every array.
    const auto isHarmless = [](const LaunchCondition& one) {
      return one.high.isConstant() || isSumOfSizes(one.high) || (one.low.isConstant() && one.low.value < 0);
    };
    if (!step || !bound || !std::ranges::all_of(bound->conditions, isHarmless) || followsLaunch(bound->expr))
      return std::nullopt;
    const LaunchExpr end = bound->expr + LaunchExpr::constant(has(test.code, trait::OrEqual) == holds ? 1 : 0);
    return std::pair(condition, LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, end, LaunchExpr::constant(*step)));
  }

  static bool followsLaunch(const LaunchExpr& size) {
    return size.kind == LaunchExpr::Kind::Grid || size.kind == LaunchExpr::Kind::Block ||
           std::ranges::any_of(size.operands, followsLaunch);
  }

  /// The `a` of `a * index`.
  std::optional<int64_t> stepOf(ValueId value) const {
    const Op& op = facts_.definition(value);
    if (op.code == Opcode::Index) return op.target == axis_ ? std::optional<int64_t>(1) : std::nullopt;
    if (isWidening(op)) return stepOf(op.operands[0]);
    if (op.code != Opcode::Mul && op.code != Opcode::Shl) return std::nullopt;
    const size_t scaled = op.code == Opcode::Mul && facts_.constant(op.operands[0]) ? 1 : 0;
    const auto step = stepOf(op.operands[scaled]);
    const uint64_t constant = facts_.constant(op.operands[1 - scaled]).value_or(0);
    if (!step || constant == 0 || constant > (op.code == Opcode::Mul ? largestFactor : 20)) return std::nullopt;
    return op.code == Opcode::Mul ? *step * static_cast<int64_t>(constant) : *step << constant;
  }

  const Kernel& kernel_;
  Facts facts_;
  int axis_;
  std::map<ValueId, LaunchExpr> bounds_;              ///< By the test that sets each.
  std::map<ValueId, std::array<ValueId, 3>> choices_; ///< The condition, and the two values.
  bool hasUnguardedEffect_ = false;
};

} // namespace

bool usesOnlyGlobalThreads(const Kernel& kernel, int dimension) {
  GlobalThreads threads(kernel, dimension);
  bool holds = true;
  walk(kernel.region, [&](const Op& op) { holds = holds && threads.allows(op); });
  return holds;
}

BlockFreedom::Axis boundOnActiveThreads(const Kernel& kernel, int axis) { return Guards(kernel, axis).result(); }

} // namespace tilescope::analysis
