#include "core/simt/thread_indices.h"

#include "core/base/walk.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

namespace tilescope::simt {
namespace {

using enum ScalarType;

/// Sums may share their terms, so a walk through one needs a bound.
constexpr int maxTerms = 16;

/// Rebuilds a kernel op by op, knowing what defines each earlier value, and drops the pure ops that this leaves unused.
class Rewriter {
public:
  explicit Rewriter(Kernel& kernel) : kernel_(kernel) {}

  /// `change` may append ops to the builder, and then alter the op that follows them.
  template <class Change>
  void run(Change&& change) {
    const std::vector<int> before = countUses();
    rewrite(kernel_.region, change);
    std::vector<int> uses = countUses();
    dropOrphans(kernel_.region, before, uses);
  }

  const Op& definition(ValueId value) const {
    const auto found = definitions_.find(value);
    return found == definitions_.end() ? unknown_ : found->second;
  }

  /// Later ops use `by` instead.
  void replace(ValueId value, ValueId by) { replacements_[value] = by; }

private:
  template <class Change>
  void rewrite(Region& region, Change& change) {
    for (Op& op : std::exchange(region.ops, {})) {
      for (ValueId& operand : op.operands)
        if (const auto found = replacements_.find(operand); found != replacements_.end()) operand = found->second;
      for (Region& nested : op.regions) rewrite(nested, change);
      const size_t first = region.ops.size();
      change(Builder(kernel_, region, op.origins), op);
      region.ops.push_back(std::move(op));
      for (size_t at = first; at < region.ops.size(); ++at)
        if (const Op& added = region.ops[at]; isPure(added.code) && added.results.size() == 1)
          definitions_[added.result()] = {
              .code = added.code, .operands = added.operands, .bits = added.bits, .target = added.target};
    }
  }

  std::vector<int> countUses() const {
    std::vector<int> uses(kernel_.values.size());
    walk(kernel_.region, [&](const Op& op) {
      for (const ValueId operand : op.operands) ++uses.at(operand);
    });
    return uses;
  }

  void dropOrphans(Region& region, const std::vector<int>& before, std::vector<int>& uses) const {
    std::vector<Op> kept;
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
      for (Region& nested : op->regions) dropOrphans(nested, before, uses);
      const bool isUnused = isPure(op->code) && op->results.size() == 1 && uses[op->result()] == 0;
      if (isUnused && (op->result() >= std::ssize(before) || before[op->result()] > 0))
        for (const ValueId operand : op->operands) --uses[operand];
      else
        kept.push_back(std::move(*op));
    }
    std::ranges::reverse(kept);
    region.ops = std::move(kept);
  }

  Kernel& kernel_;
  std::unordered_map<ValueId, Op> definitions_;
  std::unordered_map<ValueId, ValueId> replacements_;
  Op unknown_;
};

bool isExtension(const Op& op) { return op.code == Opcode::ZExt || op.code == Opcode::SExt; }

/// The low half of an i64, if it is a small sum of products of i32 values and constants.
std::optional<ValueId> lowHalf(const Rewriter& rewriter, Builder& builder, ValueId value, int& budget) {
  const Op& op = rewriter.definition(value);
  if (--budget < 0) return std::nullopt;
  if (op.code == Opcode::Const) return builder.constant(I32, op.bits);
  if (isExtension(op) && builder.typeOf(op.operands[0]) == I32) return op.operands[0];
  if (op.code != Opcode::Add && op.code != Opcode::Sub && op.code != Opcode::Mul) return std::nullopt;
  const auto left = lowHalf(rewriter, builder, op.operands[0], budget);
  const auto right = left ? lowHalf(rewriter, builder, op.operands[1], budget) : std::nullopt;
  return right ? std::optional(builder.apply(op.code, {*left, *right})) : std::nullopt;
}

class LinearIndices {
public:
  explicit LinearIndices(Kernel& kernel) : kernel_(kernel), rewriter_(kernel) {}

  std::map<ValueId, int> extract() {
    rewriter_.run([&](Builder builder, Op& op) {
      if (op.code == Opcode::Add) rewriteSum(builder, op);
    });
    return std::move(found_);
  }

private:
  void collectTerms(ValueId value, std::vector<ValueId>& terms, int& budget) const {
    const Op& op = rewriter_.definition(value);
    if (op.code != Opcode::Add || op.operands.empty() || --budget < 0) return terms.push_back(value);
    for (const ValueId operand : op.operands) collectTerms(operand, terms, budget);
  }

  bool is(ValueId value, Opcode code, int target) const {
    const Op* op = &rewriter_.definition(value);
    if (isExtension(*op)) op = &rewriter_.definition(op->operands[0]);
    return op->code == code && op->target == target;
  }

  bool isBlockStart(ValueId value, int dimension) const {
    const Op& op = rewriter_.definition(value);
    const auto hasFactors = [&](ValueId block, ValueId size) {
      return is(block, Opcode::Index, blockAxis(dimension)) && is(size, Opcode::BlockDim, dimension);
    };
    return op.code == Opcode::Mul &&
           (hasFactors(op.operands[0], op.operands[1]) || hasFactors(op.operands[1], op.operands[0]));
  }

  void rewriteSum(Builder& builder, Op& sum) {
    std::vector<ValueId> terms;
    int budget = maxTerms;
    for (const ValueId operand : sum.operands) collectTerms(operand, terms, budget);
    for (int dimension = 0; dimension < 3; ++dimension) {
      const auto start = std::ranges::find_if(terms, [&](ValueId term) { return isBlockStart(term, dimension); });
      const auto thread =
          std::ranges::find_if(terms, [&](ValueId term) { return is(term, Opcode::Index, threadAxis(dimension)); });
      if (start == terms.end() || thread == terms.end()) continue;
      const auto [first, second] = std::minmax(start, thread);
      terms.erase(second);
      terms.erase(first);

      const ValueId index = terms.empty() ? sum.result() : kernel_.addValue({kernel_.typeOf(sum.result())});
      found_[index] = dimension;
      sum.noSignedWrap = false;
      sum.operands.clear();
      if (terms.empty()) return;
      builder.region().ops.push_back({.code = Opcode::Add, .results = {index}});
      sum.operands = {index, terms.back()};
      for (size_t at = 0; at + 1 < terms.size(); ++at)
        sum.operands[0] = builder.apply(Opcode::Add, {sum.operands[0], terms[at]});
      return;
    }
  }

  Kernel& kernel_;
  Rewriter rewriter_;
  std::map<ValueId, int> found_;
};

} // namespace

void narrowTruncatedSums(Kernel& kernel) {
  Rewriter rewriter(kernel);
  rewriter.run([&](Builder builder, const Op& op) {
    if (op.code != Opcode::Trunc || kernel.typeOf(op.result()) != I32) return;
    int budget = 2 * maxTerms;
    const auto narrow = lowHalf(rewriter, builder, op.operands[0], budget);
    if (!narrow) return;
    rewriter.replace(op.result(), *narrow);
    if (kernel.values[*narrow].name.empty()) kernel.values[*narrow] = kernel.values[op.result()];
  });
}

std::map<ValueId, int> extractLinearIndices(Kernel& kernel) { return LinearIndices(kernel).extract(); }

Op expandLinearIndex(Builder builder, int dimension, ScalarType type) {
  const auto read = [&](Opcode code, int target) {
    const ValueId value = builder.append({.code = code, .target = target}, I32);
    return type == I32 ? value : builder.cast(Opcode::ZExt, value, type);
  };
  const ValueId start =
      builder.apply(Opcode::Mul, {read(Opcode::Index, blockAxis(dimension)), read(Opcode::BlockDim, dimension)});
  return {.code = Opcode::Add, .operands = {start, read(Opcode::Index, threadAxis(dimension))}};
}

} // namespace tilescope::simt
