#include "core/prepare/passes.h"

#include "core/analysis/evaluate.h"
#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;

constexpr int maxKernelOps = 12'000;
constexpr int maxNeedlessOps = 1'000; ///< cuTile's compiler takes minutes for a few thousand.

/// Runs the loop on the constants alone.
std::optional<int> countIterations(const Kernel& kernel, const analysis::Facts& facts, const Op& loop, int limit) {
  if (loop.code == Opcode::For) {
    if (!facts.constant(loop.operands[1]) || !facts.constant(loop.operands[2])) return std::nullopt;
    // Threads may start apart, as long as all make the same number of iterations.
    const analysis::Range distance = facts.range(loop.operands[1]) - facts.range(loop.operands[0]);
    const analysis::Wide step = facts.range(loop.operands[2]).low;
    if (step <= 0 || distance.high > step * limit) return std::nullopt;
    const auto iterationsOver = [&](analysis::Wide length) {
      return length <= 0 ? 0 : static_cast<int>((length + step - 1) / step);
    };
    return iterationsOver(distance.low) == iterationsOver(distance.high) ? std::optional(iterationsOver(distance.low))
                                                                         : std::nullopt;
  }
  std::unordered_map<ValueId, std::optional<uint64_t>> known;
  const auto valuesOf = [&](const std::vector<ValueId>& values) {
    std::vector<std::optional<uint64_t>> bits;
    bits.reserve(values.size());
    for (const ValueId value : values) bits.push_back(known.contains(value) ? known[value] : facts.constant(value));
    return bits;
  };
  const Region& body = loop.regions.front();
  auto carried = valuesOf(loop.operands);
  for (int iterations = 0; iterations <= limit; ++iterations) {
    for (size_t at = 0; at < carried.size(); ++at) known[body.arguments[at]] = carried[at];
    for (const Op& op : body.ops) {
      carried = valuesOf(op.operands);
      if (op.code == Opcode::ExitUnless && carried[0] != 1)
        return carried[0] ? std::optional(iterations) : std::nullopt;
      if (!isPure(op.code) || op.operands.empty()) continue;
      std::vector<uint64_t> operands;
      for (const auto& bits : carried)
        if (bits) operands.push_back(*bits);
      known[op.result()] = operands.size() < carried.size() ? std::nullopt
                                                            : analysis::evaluate(op.code, kernel.typeOf(op.operands[0]),
                                                                                 kernel.typeOf(op.result()), operands);
    }
  }
  return std::nullopt;
}

/// Whether the index of a wanted access, or the bounds of a loop within, may differ from iteration to iteration.
bool decidesIndex(const Kernel& kernel, const Op& loop, bool (*wanted)(const Kernel&, const Op&)) {
  const Region& body = loop.regions.front();
  std::set<ValueId> varying(body.arguments.begin(), body.arguments.end());
  bool decides = false;
  walk(body, [&](const Op& op) {
    const bool varies = std::ranges::any_of(op.operands, [&](ValueId one) { return varying.contains(one); });
    if (varies || !op.regions.empty()) varying.insert(op.results.begin(), op.results.end());
    decides |= wanted(kernel, op) ? varying.contains(op.index()) : varies && isLoop(op.code);
  });
  return decides;
}

std::vector<ValueId> unroll(Builder& builder, const Op& loop, int iterations) {
  const Region& body = loop.regions.front();
  const bool counted = loop.code == Opcode::For;
  std::vector<ValueId> carried(loop.operands.begin() + (counted ? 3 : 0), loop.operands.end());
  ValueId counter = counted ? loop.operands[0] : -1;
  // A `loop` starts one more iteration, as far as its exit.
  for (int iteration = 0; iteration < iterations + (counted ? 0 : 1); ++iteration) {
    if (counted) carried.insert(carried.begin(), counter);
    Substitution copies;
    for (size_t at = 0; at < carried.size(); ++at) copies[body.arguments[at]] = carried[at];
    for (const Op& op : body.ops) {
      Op copy = cloneOp(builder.body(), op, copies);
      if (op.code == Opcode::ExitUnless && iteration == iterations)
        return {copy.operands.begin() + 1, copy.operands.end()};
      if (op.code == Opcode::Yield)
        carried = copy.operands;
      else if (op.code != Opcode::ExitUnless)
        builder.append(std::move(copy));
    }
    if (counted) counter = builder.apply(Opcode::Add, {counter, loop.operands[2]});
  }
  return carried;
}

} // namespace

bool unrollLoops(Kernel& kernel, bool (*wanted)(const Kernel&, const Op&), Unrolling which) {
  bool unrolled = false;
  // The bounds of an inner loop may become constants once the outer one is unrolled.
  for (bool progress = true; progress;) {
    progress = false;
    const analysis::Facts facts = analysis::Facts::of(kernel);
    int room = maxKernelOps - countOps(kernel.region);
    rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
      if (!isLoop(op.code) || !anyWithin(op, [&](const Op& inner) { return wanted(kernel, inner); }))
        return std::nullopt;
      const int size = countOps(op.regions.front());
      const auto iterations = countIterations(kernel, facts, op, room / size);
      if (!iterations) return std::nullopt;
      if (which == Unrolling::ForIndices && *iterations * size > maxNeedlessOps && !decidesIndex(kernel, op, wanted))
        return std::nullopt;
      room -= *iterations * size;
      progress = unrolled = true;
      return unroll(builder, op, *iterations);
    });
    if (progress) simplify(kernel);
  }
  return unrolled;
}

bool inlineSingleIterations(Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  bool inlined = false;
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::For || countIterations(kernel, facts, op, 1) != 1) return std::nullopt;
    inlined = true;
    return unroll(builder, op, 1);
  });
  if (inlined) simplify(kernel);
  return inlined;
}

} // namespace tilescope::prepare
