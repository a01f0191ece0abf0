#include "core/advisor/semantics/semantics.h"

#include "core/advisor/profile/profiler.h"
#include "core/advisor/semantics/dependences.h"
#include "core/advisor/semantics/variables.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

using namespace simt;

AccessClass classOf(const Reading& reading, const Access& access) {
  if (reading.isIndirect(access)) return AccessClass::Indirect;
  const patterns::Flow& flow = reading.flow;
  const Polynomial& index = reading.indexing.of(access);
  const auto isCoordinate = [&](ValueId atom) { return !flow.isUniform(atom) || flow.counter(atom) != nullptr; };
  const auto isParameter = [&](ValueId atom) {
    return flow.definition(atom).code == Opcode::Param || flow.isData(atom);
  };
  const auto varies = [&](ValueId atom, int axis) { return (reading.axes[atom] & axisBit(axis)) != 0; };

  bool movesByLane = false;
  bool isUnit = false;
  for (const Polynomial start = reading.indexing.atStart(index); const auto& [atoms, coefficient] : start.terms()) {
    if (std::ranges::none_of(
            atoms, [&](ValueId atom) { return varies(atom, threadAxis(0)) && !reading.indexing.isQuotient(atom); }))
      continue;
    movesByLane = true;
    isUnit |= atoms.size() == 1 && std::abs(coefficient) <= Kernel::accessWidth(*access.op);
  }
  if (movesByLane && !isUnit) return AccessClass::Strided;

  int coordinates = 0;
  bool hasRow = false;
  for (const auto& [atoms, coefficient] : index.terms()) {
    const auto coordinate = std::ranges::find_if(atoms, isCoordinate);
    if (coordinate == atoms.end()) continue;
    ++coordinates;
    const bool isScaled = atoms.size() > 1 || std::abs(coefficient) > Kernel::accessWidth(*access.op);
    const bool isSlowAxis = varies(*coordinate, threadAxis(1)) || varies(*coordinate, blockAxis(1)) ||
                            reading.indexing.isQuotient(*coordinate);
    hasRow |= isScaled && (isSlowAxis || access.isShared() || std::ranges::any_of(atoms, isParameter));
  }
  if (coordinates == 0) return AccessClass::Uniform;
  return hasRow && coordinates > 1 ? AccessClass::TwoDimensional : AccessClass::Linear;
}

std::vector<ClassedAccess> classedAccesses(const Reading& reading) {
  std::vector<ClassedAccess> classed;
  std::set<std::tuple<int, int, int, AccessKind>> seen;
  for (const Access& access : reading.flow.accesses()) {
    const SourceRange range = rangeOf(*access.op);
    if (access.isLocal() || !seen.insert({range.line, range.column, access.op->target, kindOf(*access.op)}).second)
      continue;
    classed.push_back({range, reading.kernel.buffers[access.op->target].name, access.space, kindOf(*access.op),
                       classOf(reading, access), reading.spelling.of(access.op->index())});
  }
  return classed;
}

std::pair<std::string, std::string> parallelismOf(const Reading& reading, const Semantics& semantics) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(reading.flow.ops(), [&](const Op* op) { return test(*op); });
  };
  if (!any([](const Op& op) { return op.code == Opcode::Index; }))
    return {"serial", "The kernel never reads a thread or block index, so every thread does the same work."};
  for (const char* across : {"grid", "block", "warp"})
    if (std::ranges::find(semantics.reductions, across, &Reduction::across) != semantics.reductions.end())
      return {"reduction", std::string("Threads combine their values across the ") + across + "."};
  if (any([](const Op& op) { return synchronises(op.code); }) ||
      std::ranges::any_of(reading.flow.accesses(), &Access::isShared))
    return {"cooperative", "The threads of a block exchange data with each other."};
  if (any([](const Op& op) { return isAtomic(op.code); }))
    return {"cooperative", "Threads interact through atomic operations."};
  return {"independent", "Threads do not synchronise with each other."};
}

} // namespace

Semantics semanticsOf(const Reading& reading) {
  Semantics semantics{.reductions = findReductions(reading),
                      .inductions = findInductions(reading),
                      .accesses = classedAccesses(reading),
                      .dependences = findDependences(reading)};
  std::tie(semantics.parallelism, semantics.parallelismText) = parallelismOf(reading, semantics);
  return semantics;
}

std::string_view motionName(Induction::Motion motion) {
  constexpr std::array<std::string_view, 4> names{"steps", "halving", "doubling", "scaling"};
  return names.at(static_cast<size_t>(motion));
}

std::string_view className(AccessClass shape) {
  constexpr std::array<std::string_view, 5> names{"uniform", "linear", "2d", "strided", "indirect"};
  return names.at(static_cast<size_t>(shape));
}

std::string_view dependenceName(Dependence::Kind kind) {
  constexpr std::array<std::string_view, 3> names{"RAW", "WAR", "WAW"};
  return names.at(static_cast<size_t>(kind));
}

} // namespace tilescope::advisor
