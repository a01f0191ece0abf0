#include "core/advisor/advice.h"
#include "core/advisor/semantics/dependences.h"
#include "core/advisor/semantics/variables.h"
#include "core/analysis/evaluate.h"
#include "core/base/walk.h"

#include "core/simt/views.h"
#include <algorithm>
#include <fmt/format.h>

namespace tilescope::advisor {
namespace {

using namespace simt;

constexpr int maxUnrolledIterations = 32;

/// Counts the iterations of a loop that only constants and the block's shape decide.
class IterationCounter {
public:
  IterationCounter(const Reading& reading, const Dim3& block) : reading_(reading), block_(block) {}

  std::optional<int> iterationsOf(const Op& loop) {
    const LoopView view(loop);
    std::span<const ValueId> sources = view.initial();
    for (int iterations = 0; iterations <= maxUnrolledIterations; ++iterations, sources = view.next()) {
      std::map<ValueId, std::optional<uint64_t>> next;
      for (size_t at = 0; at < sources.size(); ++at) next[view.carried()[at]] = valueOf(sources[at]);
      known_ = std::move(next);
      const auto goesOn = valueOf(view.condition());
      if (!goesOn) break;
      if (*goesOn == 0) return iterations;
    }
    return std::nullopt;
  }

private:
  std::optional<uint64_t> valueOf(ValueId value) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    reading_.flow.spend(1);
    const Op& op = reading_.flow.definition(value);
    if (op.code == Opcode::Const) return op.bits;
    if (op.code == Opcode::BlockDim) return block_.at(op.target);
    if (!isPure(op.code) || op.operands.empty() || op.code == Opcode::Call || reading_.flow.isData(value))
      return std::nullopt;
    std::vector<uint64_t> operands;
    for (const ValueId operand : op.operands) {
      const auto bits = valueOf(operand);
      if (!bits) return known_[value] = std::nullopt;
      operands.push_back(*bits);
    }
    return known_[value] = analysis::evaluate(op.code, reading_.kernel.typeOf(op.operands[0]),
                                              reading_.kernel.typeOf(value), operands);
  }

  const Reading& reading_;
  const Dim3& block_;
  std::map<ValueId, std::optional<uint64_t>> known_;
};

/// By a pragma, a macro or an attribute, on its line or the one before.
bool isMarkedForUnrolling(const SourceFacts& source, const SourceRange& loop) {
  const std::string_view before = source.textOf({0, std::max(loop.line - 1, 1), 1, loop.line, loop.column});
  return before.find("unroll") != std::string_view::npos || before.find("UNROLL") != std::string_view::npos;
}

/// One note for the kernel. A loop that touches no memory has no accesses to overlap, and is left to the compiler.
void adviseUnrolling(const Reading& reading, const SourceFacts& source, const Dim3& block,
                     std::vector<Diagnostic>& advice) {
  std::vector<std::pair<const Op*, int>> loops;
  std::set<int> lines;
  for (const Op* loop : reading.flow.ops()) {
    if (loop->code != Opcode::Loop || !isOwn(*loop) || isMarkedForUnrolling(source, rangeOf(*loop)) ||
        anyWithin(*loop, [&](const Op& inner) { return &inner != loop && isLoop(inner.code); }) ||
        !anyWithin(*loop, [](const Op& inner) { return accessesMemory(inner.code); }))
      continue;
    const int iterations = IterationCounter(reading, block).iterationsOf(*loop).value_or(0);
    if (iterations >= 2 && lines.insert(rangeOf(*loop).line).second) loops.emplace_back(loop, iterations);
  }
  if (loops.empty()) return;
  // A loop whose count the compiler cannot know gains most.
  const auto [loop, iterations] = *std::ranges::max_element(
      loops, {}, [&](const auto& each) { return std::pair(!reading.unrolling.isUnrolled(*each.first), each.second); });
  SourceRange range = rangeOf(*loop);
  range.endLine = range.line;
  range.endColumn = range.column + 3;
  lines.erase(range.line);
  const std::string others =
      lines.empty() ? "" : fmt::format("; see also line{} {}", lines.size() == 1 ? "" : "s", fmt::join(lines, ", "));
  if (reading.unrolling.isUnrolled(*loop))
    advice.push_back({"I603", range,
                      fmt::format("this loop always runs {} iterations, so it can be unrolled{}", iterations, others),
                      "The compiler often unrolls such a loop by itself. Add #pragma unroll to make sure."});
  else
    advice.push_back({"I603", range,
                      fmt::format("this loop runs {} iterations, but the compiler cannot unroll it because its trip "
                                  "count depends on blockDim{}",
                                  iterations, others),
                      "Make the block size a constant or a template parameter, and add #pragma unroll."});
}

void adviseOnChains(const Reading& reading, std::vector<Diagnostic>& advice) {
  const std::string workaround =
      "If the operation is associative, a parallel scan can spread the iterations over several threads.";
  std::set<int> lines;
  for (const Dependence& chain : findChains(reading))
    if (lines.insert(chain.second.line).second)
      advice.push_back({"W300", chain.second,
                        fmt::format("loop-carried dependence: each iteration reads an element of '{}' that an earlier "
                                    "iteration wrote at line {}, so the loop runs serially",
                                    chain.array, chain.first.line),
                        workaround});
  std::set<const Op*> loops;
  for (const Recurrence& recurrence : findRecurrences(reading))
    if (loops.insert(recurrence.loop).second && lines.insert(recurrence.range.line).second)
      advice.push_back({"W300", recurrence.range,
                        fmt::format("loop-carried dependence: each iteration needs the {} from the previous iteration, "
                                    "so the loop runs serially",
                                    recurrence.name.empty() ? "result" : "value of '" + recurrence.name + "'"),
                        workaround});
}

void adviseOnIndirection(const Reading& reading, std::vector<Diagnostic>& advice) {
  std::set<int> arrays;
  for (const Access& access : reading.flow.accesses())
    if (access.space == MemorySpace::Global && reading.isIndirect(access) && arrays.insert(access.op->target).second)
      advice.push_back({"W303", rangeOf(*access.op),
                        fmt::format("indirect access: the index of {} is loaded from memory, so whether it is in "
                                    "bounds and coalesced depends on the data",
                                    reading.spelling.elementOf(*access.op)),
                        "Sorted or grouped indices coalesce better. For accurate memory counters, give the real "
                        "indices in a launch file (--launch)."});
}

} // namespace

std::vector<Diagnostic> adviseOnCode(const Reading& reading, const SourceFacts& source, const Dim3& block) {
  std::vector<Diagnostic> advice;
  for (const Recurrence& unset : findUnsetAccumulators(reading))
    advice.push_back({"W301", unset.range, fmt::format("the accumulator '{}' is never initialised", unset.name),
                      "Initialise it before the loop. The conversion starts it at zero, but on a GPU the original may "
                      "start with any value."});
  adviseOnChains(reading, advice);
  adviseOnIndirection(reading, advice);
  adviseUnrolling(reading, source, block, advice);
  return advice;
}

} // namespace tilescope::advisor
