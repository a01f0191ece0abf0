#include "core/advisor/semantics/endless_loops.h"

#include "core/base/walk.h"

#include "core/simt/views.h"
#include <algorithm>
#include <map>
#include <set>

namespace tilescope::advisor {
namespace {

using namespace simt;

/// The ops within a loop that decide its exit test, through branches too. The loop is among them if a value that it
/// carries does.
std::set<const Op*> opsBehindExit(const Op& loop) {
  std::map<ValueId, std::pair<const Op*, std::vector<ValueId>>> definitions;
  const auto define = [&](const Op& op) {
    for (size_t at = 0; at < op.results.size(); ++at) {
      std::vector<ValueId> inputs = op.operands;
      if (op.code == Opcode::If)
        for (const Region& branch : op.regions) inputs.push_back(branch.ops.back().operands[at]);
      definitions[op.results[at]] = {&op, std::move(inputs)};
    }
  };
  const Region& body = loop.regions.front();
  walk(body, define);
  for (size_t at = 0; at < body.arguments.size(); ++at)
    definitions[body.arguments[at]] = {&loop, {LoopView(loop).next()[at]}};

  std::set<const Op*> ops;
  for (std::vector<ValueId> work{LoopView(loop).condition()}; !work.empty();) {
    const auto definition = definitions.extract(work.back());
    work.pop_back();
    if (!definition) continue;
    const auto& [op, inputs] = definition.mapped();
    ops.insert(op);
    work.insert(work.end(), inputs.begin(), inputs.end());
  }
  return ops;
}

bool mayChangeByItself(const Op* op) { return accessesMemory(op->code) || synchronises(op->code) || isLoop(op->code); }

bool mayCount(const Op* op) {
  constexpr std::array steps{Opcode::Add, Opcode::Sub, Opcode::FAdd, Opcode::FSub, Opcode::Call};
  return std::ranges::count(steps, op->code) > 0;
}

} // namespace

bool isInEndlessLoop(const Kernel& kernel, const SourceRange& place) {
  const Op* halted = nullptr;
  walk(kernel.region, [&](const Op& op) {
    if (halted == nullptr && userRange(op.origins) == place) halted = &op;
  });
  const auto holdsIt = [&](const Op& op) { return anyWithin(op, [&](const Op& inner) { return &inner == halted; }); };

  bool isInLoop = false;
  bool hasFixedTest = false;
  bool makesHeadway = false;
  walk(kernel.region, [&](const Op& loop) {
    if (!isLoop(loop.code) || !holdsIt(loop)) return;
    isInLoop = true;
    makesHeadway |= loop.code == Opcode::For;
    if (loop.code == Opcode::For) return;
    std::set<const Op*> behind = opsBehindExit(loop);
    const bool isCarried = behind.erase(&loop) > 0;
    const bool changes = std::ranges::any_of(behind, mayChangeByItself);
    const std::vector<Op>& body = loop.regions.front().ops;
    const bool hasPassedTest = std::none_of(body.data(), &exitOf(loop), holdsIt);
    hasFixedTest |= hasPassedTest && !isCarried && !changes;
    makesHeadway |= changes || std::ranges::any_of(behind, mayCount);
  });
  // A counter that only doubles or halves is stuck after 64 iterations.
  return hasFixedTest || (isInLoop && !makesHeadway);
}

} // namespace tilescope::advisor
