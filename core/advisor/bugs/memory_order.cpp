#include "core/advisor/bugs/memory_order.h"

#include "core/base/walk.h"
#include "core/simt/marks.h"

#include <fmt/core.h>

namespace tilescope::advisor {
namespace {

using namespace simt;
using sim::Fault;

constexpr int64_t exchangeSteps = 300'000;
constexpr int64_t copySteps = 3'000'000;

std::vector<const Op*> asynchronousStores(const Kernel& marked) {
  std::vector<const Op*> stores;
  bool isCopying = false;
  walk(marked.region, [&](const Op& op) {
    if (op.code == Opcode::Fence) isCopying = markOf(op) == Mark::Begin;
    if (isCopying && op.code == Opcode::Store) stores.push_back(&op);
  });
  return stores;
}

bool isReadAfterWrite(const Fault& fault) {
  return fault.kind == Fault::Kind::Race && fault.first.op->code == Opcode::Load;
}

/// Whether the launch is free of races as a conversion orders it, so that any race of a stricter run is new.
bool hasNoOtherRace(const Suspect& suspect, const Family& family, int64_t steps) {
  const sim::ThreadRun run =
      runSample(suspect.kernel, family.first.lazy, {.maxSteps = steps, .stop = suspect.stop, .onlyBlocks = {{}}});
  return std::ranges::count(run.faults, Fault::Kind::Race, &Fault::kind) == 0;
}

} // namespace

std::vector<Finding> findExchangesAsFences(const Suspect& suspect, const Family& family) {
  const Kernel& kernel = suspect.kernel;
  bool exchanges = false;
  bool shares = false;
  walk(kernel.region, [&](const Op& op) {
    exchanges = exchanges || isShuffle(op.code) || op.code == Opcode::Ballot;
    shares = shares || (op.code == Opcode::Load && isOwn(op) && kernel.buffers[op.target].space == MemorySpace::Shared);
  });
  if (!exchanges || !shares) return {};
  const sim::ThreadRun run =
      runSample(kernel, family.first.lazy,
                {.maxSteps = exchangeSteps, .stop = suspect.stop, .onlyBlocks = {{}}, .exchangesOrderMemory = false});
  const auto race = std::ranges::find_if(
      run.faults, [](const Fault& fault) { return isReadAfterWrite(fault) && isOwn(*fault.first.op); });
  if (race == run.faults.end() || !hasNoOtherRace(suspect, family, exchangeSteps)) return {};
  return {
      {{"W302", race->diagnostic.range,
        fmt::format("this reads an element of '{}' that another lane wrote at line {}, with only a vote or a shuffle "
                    "between the two, and those do not order memory accesses",
                    kernel.buffers[race->first.op->target].name, rangeOf(*race->second.op).line),
        "Put __syncwarp() between the write and the read."},
       *race,
       nullptr,
       false,
       {Remedy::Kind::Barrier, "__syncwarp()"}}};
}

std::vector<Finding> findUnawaitedCopies(const Suspect& suspect, const Family& family) {
  if (suspect.withCopyMarks == nullptr || suspect.withCopyMarks->parameters.size() != suspect.kernel.parameters.size())
    return {};
  const std::vector<const Op*> copies = asynchronousStores(*suspect.withCopyMarks);
  if (copies.empty()) return {};
  const auto isCopy = [&](const Op* op) { return std::ranges::count(copies, op) > 0; };
  const sim::ThreadRun run = runSample(*suspect.withCopyMarks, family.first.lazy,
                                       {.maxSteps = copySteps, .stop = suspect.stop, .onlyBlocks = {{}}});
  for (const Fault& fault : run.faults) {
    const bool racesWithLoad = fault.kind == Fault::Kind::Race && (isCopy(fault.first.op) != isCopy(fault.second.op));
    if (!racesWithLoad && !(fault.kind == Fault::Kind::Undefined && isCopy(fault.first.op))) continue;
    if (racesWithLoad && !hasNoOtherRace(suspect, family, copySteps)) return {};
    Finding finding{fault.diagnostic};
    finding.diagnostic.message += describeScenario(suspect, family, family.first);
    if (racesWithLoad) {
      finding.diagnostic.workaround =
          "An asynchronous copy may arrive as late as the wait for it. Wait first, and then "
          "let the threads meet at the barrier.";
      if (!family.stated.block) finding.diagnostic.code = "W304";
      if (!family.stated.block)
        finding.diagnostic.message += "; this may be a false alarm caused by the guessed block shape";
    }
    return {finding};
  }
  return {};
}

bool readsAsynchronousCopy(const Suspect& suspect, const Fault& race) {
  if (suspect.withCopyMarks == nullptr) return false;
  return std::ranges::any_of(asynchronousStores(*suspect.withCopyMarks), [&](const Op* copy) {
    return copy->origins == race.first.op->origins || copy->origins == race.second.op->origins;
  });
}

} // namespace tilescope::advisor
