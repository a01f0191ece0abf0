#include "core/analysis/thread_values.h"
#include "core/lift/passes.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// For each thread, whether it may write anything or trap.
std::vector<bool> findWriters(const Survey& survey, analysis::ThreadValues& threads) {
  std::vector<bool> writers(threads.threadCount());
  walk(survey.kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Trap && op.operands.empty()) writers.assign(writers.size(), true);
    if (!writesMemory(op.code) && (op.code != Opcode::Trap || op.operands.empty())) return;
    std::vector<const std::vector<uint64_t>*> guards;
    for (const ValueId guard : survey.facts.conjuncts(op.code == Opcode::Trap ? op.operands[0] : op.predicate()))
      if (const auto* holds = threads.of(guard)) guards.push_back(holds);
    for (int thread = 0; thread < threads.threadCount(); ++thread)
      if (std::ranges::all_of(guards, [&](const auto* holds) { return (*holds)[thread] != 0; })) writers[thread] = true;
  });
  return writers;
}

} // namespace

Outcome cropThreads(Kernel& kernel) {
  const AxisSet threadAxes = kernel.axesOfKind(Axis::Kind::Thread);
  const auto needsAll = [&](const Op& op) { return (op.axes & threadAxes) != 0 || synchronises(op.code); };
  if (findOp(kernel.region, needsAll) != nullptr) return {};
  const Survey survey(kernel);
  analysis::ThreadValues threads(survey.kernel, survey.facts);
  const std::vector<bool> writers = findWriters(survey, threads);
  std::map<int, int64_t> firsts;
  for (const int axis : threads.axes()) {
    const int64_t extent = kernel.axes[axis].extent.value;
    int64_t first = extent;
    int64_t end = 0;
    for (int thread = 0; thread < threads.threadCount(); ++thread) {
      if (!writers[thread]) continue;
      first = std::min<int64_t>(first, threads.coordinate(thread, axis));
      end = std::max<int64_t>(end, threads.coordinate(thread, axis) + 1);
    }
    if (end - first < 2 || end - first == extent) continue;
    firsts[axis] = first;
    kernel.axes[axis].extent = LaunchExpr::constant(end - first);
  }
  if (firsts.empty()) return {};
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (op.code != Opcode::Index || !firsts.contains(op.target)) return std::nullopt;
    return std::vector{
        builder.apply(Opcode::Add, {builder.index(op.target), builder.integer(ScalarType::I32, firsts[op.target])})};
  });
  return {true, "the threads that write nothing, such as those of a halo, were left out"};
}

} // namespace tilescope::lift
